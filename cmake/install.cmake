# Installs a tree that can be moved: the command, the library, its modules, its headers and a CMake package.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

get_property(modules TARGET kronket PROPERTY KRONKET_MODULES)
get_property(header_folders TARGET kronket PROPERTY KRONKET_HEADER_FOLDERS)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kronket)

# All that the install rules need.
add_custom_target(kronket-tree)
add_dependencies(kronket-tree kronket-cli ${modules})

if(APPLE)
    set(origin @loader_path)
else()
    set(origin $ORIGIN)
endif()
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(kronket-cli PROPERTIES INSTALL_RPATH ${origin}/${bin_to_lib})
# The link path keeps libraries outside the system's folders, such as cuBLAS, within reach.
set_target_properties(kronket ${modules} PROPERTIES INSTALL_RPATH ${origin} INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS kronket EXPORT kronket INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS kronket-cli ${modules})
install(DIRECTORY ${header_folders} ${PROJECT_BINARY_DIR}/include/
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} FILES_MATCHING PATTERN *.hpp)
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
if(NOT CMAKE_CROSSCOMPILING)
    install(FILES ${PROJECT_BINARY_DIR}/cli/kronket.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME kronket)
    # Under /usr, Debian's zsh looks in a folder of its own.
    install(CODE [[
        set(zsh_folder site-functions)
        if(EXISTS /etc/debian_version AND CMAKE_INSTALL_PREFIX MATCHES "/usr/?$")
            set(zsh_folder vendor-completions)
        endif()]])
    install(FILES ${PROJECT_BINARY_DIR}/cli/kronket.zsh
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_folder} RENAME _kronket)
endif()

# No dependency shows in the interface, so the exported target is the whole package.
install(EXPORT kronket NAMESPACE kronket:: FILE kronket-targets.cmake DESTINATION ${package_folder})
file(CONFIGURE OUTPUT kronket-config.cmake CONTENT [[include("${CMAKE_CURRENT_LIST_DIR}/kronket-targets.cmake")]] @ONLY)
write_basic_package_version_file(kronket-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/kronket-config.cmake ${PROJECT_BINARY_DIR}/kronket-config-version.cmake
    DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ DEB)
    set(CPACK_PACKAGE_CONTACT "The Kronket project")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION science)
    # Listed by hand, since dpkg-shlibdeps would make the modules' GPU libraries requirements.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6, libhwy1 | libhwy1t64, libfmt${fmt_VERSION_MAJOR}")
    string(REGEX MATCH "^[0-9]+" icu_major ${ICU_VERSION})
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libicu${icu_major}, libpugixml1v5")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1, libclblast1, openmpi-bin")
    include(CPack)
endif()
