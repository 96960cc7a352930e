set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Headers take most of the compile time, so a layer's files are compiled together.
option(CMAKE_UNITY_BUILD "Turn it off to recompile one file at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "Files compiled together; 0 for all of a target")

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let checkouts share hits.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      ${CCACHE})
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# Fused multiply-add would round scores differently from kube-scheduler. Designated initialisers
# leave members to their defaults on purpose. g++ 12 reports false -Wrestrict inside std::string.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(REBALANCER_WERROR)
  add_compile_options(-Werror)
endif()

if(REBALANCER_SANITIZE)
  add_compile_options(-fsanitize=${REBALANCER_SANITIZE} -fno-sanitize-recover=all -g1 -O1)
  add_compile_options(
    $<$<CXX_COMPILER_ID:Clang>:-fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/sanitizer_ignorelist.txt>)
  add_link_options(-fsanitize=${REBALANCER_SANITIZE})
  add_compile_definitions(REBALANCER_SANITIZED)
endif()
