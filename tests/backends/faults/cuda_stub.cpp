// Stands in for the CUDA runtime and driver. Memory is the host's, and kernels do nothing.
// STUB_CARDS names the cards, with spaces between. Each context that is created is reported on standard error.
#include "backends/cuda/kernels.hpp"

#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <mutex>
#include <sstream>

namespace {

/// A card, with the figures of an H100 unless they are given.
struct Card {
    cudaError_t on_starting = cudaSuccess;
    cudaError_t on_loading = cudaSuccess;
    cudaError_t on_allocating = cudaSuccess;
    int bus_bits = 5120;
    int cycles_per_double = 2;
    std::size_t free_bytes = 80ULL << 30;
    std::string name = {};
    bool has_context = false;
};

std::vector<Card> read_cards() {
    const std::map<std::string, Card> models = {{"good", {}},
                                                {"busy", {.on_starting = cudaErrorDevicesUnavailable}},
                                                {"faulty", {.on_starting = cudaErrorECCUncorrectable}},
                                                {"old", {.on_loading = cudaErrorNoKernelImageForDevice}},
                                                {"old-driver", {.on_loading = cudaErrorUnsupportedPtxVersion}},
                                                {"full", {.on_allocating = cudaErrorMemoryAllocation}},
                                                {"nearly-full", {.free_bytes = 200 << 20}},
                                                {"halved", {.bus_bits = 2560}},
                                                {"slow-memory", {.bus_bits = 1}},
                                                {"slow-double", {.cycles_per_double = 100000}}};
    const char* listed = std::getenv("STUB_CARDS");
    std::istringstream names(listed != nullptr ? listed : "good good");
    std::vector<Card> all;
    for (std::string name; names >> name;) {
        all.emplace_back(models.at(name)).name = name;
    }
    return all;
}

std::vector<Card>& cards() {
    static std::vector<Card> all = read_cards();
    return all;
}

thread_local Card* context = nullptr;

/// As in the real runtime, a call on a thread that has no context starts device 0.
cudaError_t in_context(cudaError_t Card::* status = &Card::on_starting) {
    const cudaError_t started = context != nullptr ? cudaSuccess : cudaSetDevice(0);
    return started != cudaSuccess ? started : context->*status;
}

std::mutex allocations_mutex;
std::map<const void*, cudaMemoryType> allocations;

cudaError_t allocate(void** memory, std::size_t bytes, cudaMemoryType type) {
    const cudaError_t status = in_context(&Card::on_allocating);
    *memory = status == cudaSuccess ? std::calloc(bytes, 1) : nullptr;
    const std::scoped_lock lock(allocations_mutex);
    allocations[*memory] = type;
    return status;
}

kronket::backends::cuda::Kernels null_kernels() {
    return {4, 8, std::vector<const void*>(32), std::vector<const void*>(32)};
}

} // namespace

kronket::backends::cuda::Kernels kronket::backends::cuda::single::kernels() {
    return null_kernels();
}

kronket::backends::cuda::Kernels kronket::backends::cuda::double_::kernels() {
    return null_kernels();
}

// NOLINTBEGIN(readability-*): the names are NVIDIA's.
extern "C" {

int cuCtxGetCurrent(void** current) {
    *current = context;
    return 0;
}

int cuCtxSetCurrent(void* current) {
    context = static_cast<Card*>(current);
    return 0;
}

cudaError_t cudaSetDevice(int index) {
    Card& card = cards().at(index);
    if (card.on_starting == cudaSuccess) {
        if (!card.has_context) {
            std::cerr << "context on " + std::to_string(index) + '\n';
        }
        card.has_context = true;
        context = &card;
    }
    return card.on_starting;
}

cudaError_t cudaGetDevice(int* index) {
    *index = context != nullptr ? static_cast<int>(context - cards().data()) : 0;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
    *count = static_cast<int>(cards().size());
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int index) {
    cards().at(index).name.copy(properties->name, sizeof properties->name - 1);
    properties->totalGlobalMem = 80ULL << 30;
    properties->sharedMemPerBlockOptin = properties->sharedMemPerMultiprocessor = 227 << 10;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int index) {
    const Card& card = cards().at(index);
    const std::map<cudaDeviceAttr, int> figures = {
        {cudaDevAttrComputeCapabilityMajor, 9},
        {cudaDevAttrComputeCapabilityMinor, 0},
        {cudaDevAttrMultiProcessorCount, 132},
        {cudaDevAttrClockRate, 1'980'000},
        {cudaDevAttrMemoryClockRate, 2'619'000},
        {cudaDevAttrGlobalMemoryBusWidth, card.bus_bits},
        {cudaDevAttrSingleToDoublePrecisionPerfRatio, card.cycles_per_double}};
    *value = figures.at(which);
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    const cudaError_t status = in_context();
    *total = 80ULL << 30;
    *free = status == cudaSuccess ? context->free_bytes : 0;
    return status;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
    return allocate(memory, bytes, cudaMemoryTypeDevice);
}

cudaError_t cudaFree(void* memory) {
    const std::scoped_lock lock(allocations_mutex);
    allocations.erase(memory);
    std::free(memory);
    return in_context();
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
    return allocate(memory, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    const std::scoped_lock lock(allocations_mutex);
    const auto found = allocations.find(pointer);
    attributes->type = found != allocations.end() ? found->second : cudaMemoryTypeUnregistered;
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void* memory) {
    return cudaFree(memory);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind, cudaStream_t) {
    std::memcpy(to, from, bytes);
    return in_context();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
    *stream = reinterpret_cast<cudaStream_t>(&cards());
    return in_context();
}

cudaError_t cudaStreamSynchronize(cudaStream_t) {
    return in_context();
}

cudaError_t cudaDeviceSynchronize() {
    return in_context();
}

cudaError_t cudaStreamDestroy(cudaStream_t) {
    return in_context();
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, const void*) {
    return in_context(&Card::on_loading);
}

cudaError_t cudaFuncSetAttribute(const void*, cudaFuncAttribute, int) {
    return in_context(&Card::on_loading);
}

cudaError_t cudaLaunchKernel(const void*, dim3, dim3, void**, std::size_t, cudaStream_t) {
    return in_context(&Card::on_loading);
}

cudaError_t cudaGetLastError() {
    return cudaSuccess;
}

const char* cudaGetErrorName(cudaError_t) {
    return "stub";
}

const char* cudaGetErrorString(cudaError_t) {
    return "it failed";
}
}
// NOLINTEND(readability-*)
