cmake_minimum_required(VERSION 3.25)
project(rebalancer VERSION 0.1.0 LANGUAGES CXX)

option(REBALANCER_TESTS "Build the unit and end-to-end tests" OFF)
option(REBALANCER_BENCHMARKS "Build the benchmarks" OFF)
option(REBALANCER_FUZZERS "Build the libFuzzer targets (needs clang)" OFF)
option(REBALANCER_WERROR "Treat compiler warnings as errors" OFF)
set(REBALANCER_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

# Each layer may use only those above it; docs/architecture.md gives their jobs.
rebalancer_layer(base absl::statusor absl::strings absl::time fmt::fmt glog::glog)
rebalancer_layer(document base yaml-cpp)
rebalancer_layer(api base ZLIB::ZLIB PkgConfig::libyaml)
rebalancer_layer(cluster api absl::flat_hash_map absl::flat_hash_set)
rebalancer_layer(scheduler cluster)
# At -O2, g++ leaves loops over all nodes scalar.
target_compile_options(rebalancer_scheduler PRIVATE -ftree-vectorize)
rebalancer_layer(strategies scheduler document)
rebalancer_layer(planner strategies)
rebalancer_layer(analysis planner)
rebalancer_layer(policy planner)
rebalancer_layer(kube api document Boost::headers OpenSSL::SSL Threads::Threads)
rebalancer_layer(controller analysis policy kube prometheus-cpp::core)
rebalancer_layer(report analysis)
rebalancer_embed(report page.html)
rebalancer_layer(cli controller report CLI11::CLI11)
target_compile_definitions(rebalancer_controller PUBLIC REBALANCER_VERSION="${PROJECT_VERSION}")

include(cmake/default_policy.cmake)

add_executable(rebalancer src/main.cc)
target_link_libraries(rebalancer PRIVATE rebalancer_cli)
include(cmake/packaging.cmake)

if(REBALANCER_TESTS)
  enable_testing()
  add_subdirectory(test)
  add_subdirectory(e2e)
endif()

if(REBALANCER_BENCHMARKS)
  add_subdirectory(bench)
endif()

if(REBALANCER_FUZZERS)
  add_subdirectory(fuzz)
endif()
