// Runs the case that the argument names, for `compare`.

#include <cuda_runtime.h>

#include <string>

int main(int, char** arguments) {
    std::string name = arguments[1];
    int *data, *fresh, *pinned;
    cudaMalloc(&data, 16384);
    cudaMalloc(&fresh, 16384);
    cudaMallocHost(&pinned, 16384);
    cudaMemset(data, 0, 16384);
    cudaDeviceSynchronize();
    cudaStream_t first, second;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaLibrary_t cases;
    cudaLibraryLoadFromFile(&cases, "cuda/cases.ptx", nullptr, nullptr, 0, nullptr, nullptr, 0);
    auto find = [&](const char* name) {
        cudaKernel_t kernel = nullptr;
        cudaLibraryGetKernel(&kernel, cases, name);
        return static_cast<const void*>(kernel);
    };

    if (name.find("streams_") != 0) {
        const void* kernel = find(name.c_str());
        void* parameters[] = {&data, &fresh};
        if (name.find("grid") != name.npos) {
            cudaLaunchCooperativeKernel(kernel, 4, 64, parameters);
        } else {
            cudaLaunchKernel(kernel, 4, 64, parameters);
        }
    } else {
        int value = 1, *sums = data + 1024;
        void *to_fill[] = {&data, &value}, *to_add[] = {&sums, &data};
        cudaLaunchKernel(find("fill"), 4, 64, to_fill, 0, first);
        if (name == "streams_with_an_event") {
            cudaEventRecord(event, first);
            cudaStreamWaitEvent(second, event);
        }
        if (name == "streams_with_a_copy") {
            cudaMemcpyAsync(pinned, data, 1024, cudaMemcpyDeviceToHost, second);
        } else {
            cudaLaunchKernel(find("add"), 4, 64, to_add, 0, second);
        }
    }
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
