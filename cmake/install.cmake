# What `cmake --install` and CPack deliver: the library, its headers, a CMake package, sluice.pc and
# the tools. The installed tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sluice)

install(TARGETS sluice EXPORT sluice INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sluice TYPE INCLUDE)
install(EXPORT sluice NAMESPACE sluice:: FILE sluice-targets.cmake DESTINATION ${package_dir})
# Source that was written for an older release still builds.
write_basic_package_version_file(sluice-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/sluice-config.cmake ${PROJECT_BINARY_DIR}/sluice-config-version.cmake
    DESTINATION ${package_dir})

file(RELATIVE_PATH pc_include_dir
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN SLUICE_SYSTEM_LIBRARIES " -l" pc_system_libraries)
if(BUILD_SHARED_LIBS)
    set(pc_private_libraries "-l${pc_system_libraries}")
else()
    set(pc_public_libraries "-l${pc_system_libraries}")
endif()
get_property(pc_definitions TARGET sluice PROPERTY INTERFACE_COMPILE_DEFINITIONS)
list(TRANSFORM pc_definitions PREPEND " -D")
list(JOIN pc_definitions "" pc_definitions)
configure_file(cmake/sluice.pc.in sluice.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sluice.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

foreach(tool sluice-bench sluice-cook)
    if(NOT TARGET ${tool})
        continue()
    endif()
    # It finds a shared Sluice beside itself, and the peers that it was built with where they are.
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    if(APPLE)
        set(own_folder @loader_path)
    else()
        set(own_folder $ORIGIN)
    endif()
    set_target_properties(${tool} PROPERTIES
        INSTALL_RPATH ${own_folder}/${bin_to_lib} INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${tool})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_SOURCE_GENERATOR TGZ)
    set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build/")
    set(CPACK_VERBATIM_VARIABLES ON)
    set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
    include(CPack)
endif()
