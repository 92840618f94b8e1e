# One package holds all that is installed, so the two libraries always match.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gcnspv maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A shader recompiler from GCN to SPIR-V for emulators, with a C API and its headers.")
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ${BUILD_SHARED_LIBS})

# What dpkg-shlibdeps cannot see: headers, the needs of static libraries, and the loader that the
# program opens as it runs.
set(depends "")
if(GCNSPV_BUILD_VULKAN)
  list(APPEND depends libvulkan-dev libvulkan1)
endif()
if(NOT BUILD_SHARED_LIBS)
  list(APPEND depends "g++ | libstdc++-dev" libfmt-dev)
  if(gcnspv_sqlite)
    list(APPEND depends libsqlite3-dev)
  endif()
  if(gcnspv_spirv_tools)
    list(APPEND depends spirv-tools)
  endif()
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
if(GCNSPV_BUILD_PROGRAM)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")
endif()

include(CPack)
