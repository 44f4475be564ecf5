# The Debian package, which deploy/package makes.
set(GROUNDWORK_MAINTAINER "The Groundwork authors <maintainers@groundwork.invalid>" CACHE STRING
    "The package's Maintainer field")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT ${GROUNDWORK_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "readable rules from images and very few labels")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Groundwork trains a network to see objects and concepts in images, and learns
logic programs, decision trees and Bayes nets from what it sees. It runs grids
of such experiments on one machine or a Slurm cluster, and reports on them.

This package has the program, the C library and its header.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(debian ${PROJECT_SOURCE_DIR}/deploy/debian)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${debian}/shlibs ${debian}/triggers)
set(CPACK_PRE_BUILD_SCRIPTS ${debian}/arrange.cmake)

# dpkg-shlibdeps finds what is linked. These are run, or opened by name.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, libopenblas0, fonts-liberation2")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS slurm-client)
include(CPack)
