# rebalancer_layer(NAME DEPENDENCY...) builds src/NAME as the library rebalancer_NAME.
# A dependency is an earlier layer's name or any CMake target.
function(rebalancer_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cc)
  set(target rebalancer_${name})
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                       PRIVATE ${PROJECT_SOURCE_DIR}/src/${name})
  foreach(dependency IN LISTS ARGN)
    if(TARGET rebalancer_${dependency})
      set(dependency rebalancer_${dependency})
    endif()
    target_link_libraries(${target} PUBLIC ${dependency})
  endforeach()
  set_property(GLOBAL APPEND PROPERTY REBALANCER_LAYERS ${name})
endfunction()

# rebalancer_embed(LAYER FILE) lets that layer include src/LAYER/FILE as a string, as "FILE.inc".
function(rebalancer_embed layer name)
  set(source ${PROJECT_SOURCE_DIR}/src/${layer}/${name})
  set(directory ${PROJECT_BINARY_DIR}/embedded/${layer})
  file(READ ${source} text)
  file(CONFIGURE OUTPUT ${directory}/${name}.inc CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  target_include_directories(rebalancer_${layer} PRIVATE ${directory})
endfunction()
