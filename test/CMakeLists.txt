find_package(GTest REQUIRED)

# Tests spend their time compiling, not running.
add_compile_options(-O0)

file(GLOB sources CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${sources})
set_target_properties(test_support PROPERTIES UNITY_BUILD ON)
target_include_directories(test_support PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC rebalancer_planner)

# One program per layer, so that work on a layer builds only that layer.
add_custom_target(unit_tests)
get_property(layers GLOBAL PROPERTY REBALANCER_LAYERS)
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cc)
  if(sources)
    add_executable(${layer}_test ${sources})
    target_include_directories(${layer}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
                                                     ${PROJECT_SOURCE_DIR}/src/${layer})
    target_compile_definitions(${layer}_test PRIVATE REBALANCER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${layer}_test PRIVATE rebalancer_${layer} GTest::gmock_main)
    add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1)
    set_tests_properties(${layer} PROPERTIES LABELS unit)
    add_dependencies(unit_tests ${layer}_test)
  endif()
endforeach()

foreach(layer cluster scheduler strategies planner analysis controller)
  target_link_libraries(${layer}_test PRIVATE test_support)
  set_target_properties(${layer}_test PROPERTIES UNITY_BUILD ON)
endforeach()
