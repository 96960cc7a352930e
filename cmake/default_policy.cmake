# The built-in policy is policies/default.yaml, compiled in as a string literal.
set(default_policy_file ${PROJECT_SOURCE_DIR}/policies/default.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${default_policy_file})
file(READ ${default_policy_file} default_policy)
file(CONFIGURE OUTPUT generated/default_policy.inc CONTENT "R\"yaml(@default_policy@)yaml\"\n" @ONLY)
target_include_directories(rebalancer_policy PRIVATE ${PROJECT_BINARY_DIR}/generated)
