find_package(CLBlast QUIET)
if(NOT CLBlast_FOUND)
    message(STATUS "CLBlast was not found, so kronket::compute will not run on opencl")
    return()
endif()

# A module of its own, so that running a circuit never loads CLBlast.
kronket_add_module(opencl-compute driver.cpp kernels.cpp launcher.cpp reductions.cpp routines.cpp windows.cpp)
target_link_libraries(kronket-opencl-compute PRIVATE kronket-opencl clblast)

set(portable formulas.inc integers.inc operators.inc reals.inc reductions.inc)
list(TRANSFORM portable PREPEND ${PROJECT_SOURCE_DIR}/backends/compute/portable/)
kronket_embed(kronket-opencl-compute
    ${portable} clear.cl formulas.cl integers.cl normal.cl operators.cl prelude.cl reals.cl reductions.cl)
