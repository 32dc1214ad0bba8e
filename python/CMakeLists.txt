# The extension module. pip builds it through pyproject.toml; with KRONKET_PYTHON, <build>/python is importable too.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter
    OPTIONAL_COMPONENTS Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT Python_Development.Module_FOUND)
    message(FATAL_ERROR "The headers of ${Python_EXECUTABLE} are missing. On Debian or Ubuntu, install python3-dev.")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(kronket-python STABLE_ABI NB_SUPPRESS_WARNINGS
    bindings/checkpoint.cpp bindings/circuit.cpp bindings/control.cpp bindings/conversions.cpp bindings/evaluation.cpp
    bindings/gates.cpp bindings/misuse.cpp bindings/module.cpp bindings/pictures.cpp bindings/results.cpp
    bindings/simulator.cpp bindings/sources.cpp bindings/state.cpp bindings/state_arrays.cpp bindings/warnings.cpp)
kronket_configure(kronket-python)
target_link_libraries(kronket-python PRIVATE kronket fmt::fmt)
set(package ${CMAKE_CURRENT_BINARY_DIR}/kronket)
# As one unit, nanobind's headers are compiled once.
set_target_properties(kronket-python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ON)
get_target_property(nanobind_target kronket-python LINK_LIBRARIES)
list(FILTER nanobind_target INCLUDE REGEX ^nanobind)
# Not ours to lint, but linked into the module, so of the same standard.
set_target_properties(${nanobind_target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF CXX_STANDARD 20 CXX_EXTENSIONS OFF)

if(NOT SKBUILD)
    file(MAKE_DIRECTORY ${package})
    file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kronket kronket/*)
    list(REMOVE_ITEM entries __pycache__)
    foreach(entry IN LISTS entries)
        file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kronket/${entry} ${package}/${entry} SYMBOLIC)
    endforeach()
    file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin ${package}/bin SYMBOLIC)
    # PennyLane finds a device through an installed package's metadata.
    set(metadata ${CMAKE_CURRENT_BINARY_DIR}/kronket-${PROJECT_VERSION}.dist-info)
    file(WRITE ${metadata}/METADATA "Metadata-Version: 2.1\nName: kronket\nVersion: ${PROJECT_VERSION}\n")
    file(WRITE ${metadata}/entry_points.txt "[pennylane.plugins]\nkronket.qubit = kronket.pennylane:Device\n")
    return()
endif()

# A wheel holds no links, so the library is one file that bears the name which programs ask for.
get_target_property(soversion kronket SOVERSION)
get_property(modules TARGET kronket PROPERTY KRONKET_MODULES)
set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
set_target_properties(kronket PROPERTIES VERSION ${soversion})
set_target_properties(kronket-python PROPERTIES INSTALL_RPATH ${origin}/lib)
set_target_properties(kronket-cli PROPERTIES INSTALL_RPATH ${origin}/../lib)
set_target_properties(kronket ${modules} PROPERTIES INSTALL_RPATH ${origin})
if(TARGET kronket-cuda-compute)
    # Where NVIDIA's wheels put cuBLAS and the like.
    set_property(TARGET kronket-cuda-compute APPEND PROPERTY
        INSTALL_RPATH ${origin}/../../nvidia/cu${CUDAToolkit_VERSION_MAJOR}/lib)
endif()
set_target_properties(kronket kronket-python kronket-cli ${modules} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS kronket-python LIBRARY DESTINATION kronket)
install(TARGETS kronket kronket-cli ${modules}
    RUNTIME DESTINATION kronket/bin LIBRARY DESTINATION kronket/lib NAMELINK_SKIP)
