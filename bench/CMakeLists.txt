if(NOT REBALANCER_TESTS)
  message(FATAL_ERROR "The benchmarks use the end-to-end harness: set REBALANCER_TESTS too")
endif()
find_package(benchmark REQUIRED)
find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS generator/*.cc)
add_library(bench_generator STATIC ${sources})
target_include_directories(bench_generator PUBLIC . ${PROJECT_SOURCE_DIR}/e2e)
target_link_libraries(bench_generator PUBLIC rebalancer_api)

file(GLOB sources CONFIGURE_DEPENDS measure/*.cc)
add_executable(bench_measure ${sources})
# It only waits for what it times.
target_compile_options(bench_measure PRIVATE -O0)
target_link_libraries(bench_measure PRIVATE bench_generator e2e_harness CLI11::CLI11)
add_dependencies(bench_measure rebalancer)

add_executable(bench_micro micro/micro.cc)
target_compile_definitions(bench_micro PRIVATE REBALANCER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(bench_micro PRIVATE bench_generator rebalancer_policy
                                          benchmark::benchmark_main)

set_target_properties(bench_generator bench_measure PROPERTIES UNITY_BUILD ON)
