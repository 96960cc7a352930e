find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)

# These programs wait for the control plane; only their compile time matters.
add_compile_options(-O0)

file(GLOB sources CONFIGURE_DEPENDS harness/*.cc)
add_library(e2e_harness STATIC ${sources})
target_include_directories(e2e_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(e2e_harness PUBLIC REBALANCER_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                              REBALANCER_BINARY="$<TARGET_FILE:rebalancer>")
target_link_libraries(e2e_harness PUBLIC rebalancer_controller nlohmann_json::nlohmann_json GTest::gmock)
target_precompile_headers(e2e_harness PRIVATE <filesystem> <thread> <fmt/format.h> <gmock/gmock.h>
                          <nlohmann/json.hpp>)

# Every other directory is one program and one ctest test, so that ctest -j runs them side by side.
add_custom_target(e2e_tests)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM entries harness CMakeLists.txt)
foreach(suite IN LISTS entries)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${suite}/*.cc)
  if(sources)
    add_executable(e2e_${suite} ${sources})
    target_link_libraries(e2e_${suite} PRIVATE e2e_harness GTest::gmock_main)
    target_precompile_headers(e2e_${suite} REUSE_FROM e2e_harness)
    add_dependencies(e2e_${suite} rebalancer)
    # It needs a binary that the caller supplies: `make side-by-side`.
    if(suite STREQUAL "upstream")
      set_target_properties(e2e_${suite} PROPERTIES EXCLUDE_FROM_ALL ON)
      continue()
    endif()
    add_test(NAME e2e_${suite} COMMAND e2e_${suite})
    set_tests_properties(e2e_${suite} PROPERTIES LABELS e2e TIMEOUT 900)
    add_dependencies(e2e_tests e2e_${suite})
  endif()
endforeach()

# The longest starts first.
set_tests_properties(e2e_install PROPERTIES COST 1000)

# These cases run again, with descheduler's rights and command line.
target_sources(e2e_install PRIVATE cases/basic_test.cc)
