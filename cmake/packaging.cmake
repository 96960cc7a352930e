include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR})

install(TARGETS rebalancer)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
file(CREATE_LINK rebalancer ${PROJECT_BINARY_DIR}/links/kubectl-rebalance SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/links/kubectl-rebalance TYPE BIN)

foreach(program rebalancer kubectl-rebalance)
  install(FILES cmake/completions/rebalancer DESTINATION ${data}/bash-completion/completions
          RENAME ${program})
endforeach()
# Debian's zsh searches the first under /usr and the second under /usr/local.
foreach(directory vendor-completions site-functions)
  install(FILES cmake/completions/_rebalancer DESTINATION ${data}/zsh/${directory})
endforeach()

install(DIRECTORY examples manifests policies DESTINATION ${data}/rebalancer)
install(DIRECTORY docs TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME rebalancer-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The rebalancer maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Moves Kubernetes pods to better places")
set(CPACK_PACKAGE_DESCRIPTION
    "It models kube-scheduler, and evicts a pod only if its replacement will land somewhere better.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, tzdata")
include(CPack)
