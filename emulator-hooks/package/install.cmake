include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gcnspv)
foreach(component ${components})
  install(TARGETS gcnspv_public_${component} EXPORT gcnspv-${component} FILE_SET HEADERS
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT gcnspv-${component} NAMESPACE gcnspv:: DESTINATION ${cmake_dir})
endforeach()

set(host_dir ${CMAKE_INSTALL_DATAROOTDIR}/gcnspv)
file(RELATIVE_PATH cmake_to_host /${cmake_dir} /${host_dir}/reference-host)
install(DIRECTORY ../reference-host DESTINATION ${host_dir})
configure_file(gcnspv-config.cmake.in gcnspv-config.cmake @ONLY)
write_basic_package_version_file(gcnspv-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gcnspv-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/gcnspv-config-version.cmake DESTINATION ${cmake_dir})

# A static library comes without a shared twin, so what it needs is listed without `--static` too.
function(gcnspv_pkg_config name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION;REQUIRES" "STATIC_REQUIRES;STATIC_LIBS")
  set(requires ${arg_REQUIRES})
  set(libs -l${name})
  if(NOT BUILD_SHARED_LIBS)
    list(PREPEND requires ${arg_STATIC_REQUIRES})
    list(APPEND libs ${arg_STATIC_LIBS})
  endif()
  list(JOIN requires ", " requires)
  list(JOIN libs " " libs)
  file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(gcnspv.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

list(TRANSFORM cxx_runtime PREPEND -l OUTPUT_VARIABLE runtime_flags)
gcnspv_pkg_config(gcnspv DESCRIPTION "Recompiles PS4 shaders to SPIR-V"
  STATIC_REQUIRES fmt STATIC_LIBS ${runtime_flags} ${CMAKE_THREAD_LIBS_INIT})
if(GCNSPV_BUILD_VULKAN)
  set(modules "")
  if(gcnspv_spirv_tools)
    list(APPEND modules SPIRV-Tools)
  endif()
  if(gcnspv_sqlite)
    list(APPEND modules sqlite3)
  endif()
  gcnspv_pkg_config(gcnspv-vulkan DESCRIPTION "Cached Vulkan pipelines for PS4 shaders"
    REQUIRES "gcnspv = ${PROJECT_VERSION}" STATIC_REQUIRES ${modules})
endif()

if(GCNSPV_BUILD_PROGRAM)
  install(TARGETS gcnspv)
endif()

set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/gcnspv)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${doc_dir})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${doc_dir} RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION ${doc_dir}
  PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)
