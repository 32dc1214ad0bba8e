# A module of its own, so that running a circuit never loads these libraries.
kronket_add_module(cuda-compute driver.cpp kernels.cu routines.cpp)
target_link_libraries(kronket-cuda-compute PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cusparse CUDA::curand)
