add_custom_target(fuzzers)
foreach(reader protobuf snapshot selector quantity)
  add_executable(${reader}_fuzzer ${reader}_fuzzer.cc)
  target_link_libraries(${reader}_fuzzer PRIVATE rebalancer_api)
  target_link_options(${reader}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${reader}_fuzzer)
endforeach()

# Coverage guides the fuzzers only through code that is compiled for it.
foreach(layer base api)
  target_compile_options(rebalancer_${layer} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
