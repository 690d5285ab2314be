// An ordinary CUDA program, which knows nothing of Tandem. nvcc and the emulator both compile it as it is.
#include <cuda_fp16.h>

#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

extern __shared__ int everywhere[];

namespace {

int failures = 0;

void expect(bool holds, const char* what, int line) {
  if (holds) return;
  std::printf("line %d: %s\n", line, what);
  ++failures;
}
#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define OK(call) EXPECT((call) == cudaSuccess)

template <class T>
struct OnDevice {
  explicit OnDevice(const std::vector<T>& values) : count(values.size()) {
    OK(cudaMalloc(&data, count * sizeof(T)));
    OK(cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  }
  ~OnDevice() { OK(cudaFree(data)); }

  std::vector<T> read() const {
    std::vector<T> values(count);
    OK(cudaGetLastError());
    OK(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

  T* data = nullptr;
  size_t count;
};

template <class T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

// Launches

namespace inner {
template <class T, int kStep = 1>
__global__ void __launch_bounds__(64) add(T* __restrict__ x, T amount) {
  x[threadIdx.x] += kStep * amount;
}
}  // namespace inner

__global__ void addUnlessNull(int* x, const int* other, int amount = 100) { x[threadIdx.x] += other ? *other : amount; }
__global__ void overloaded(int* x) { x[threadIdx.x] *= 2; }
__global__ void overloaded(int* x, int by) { x[threadIdx.x] *= by; }

#define LAUNCH(kernel, ...) kernel<<<1, 2>>>(__VA_ARGS__)

void launches() {
  OnDevice<int> x({0, 1});
  inner::add<<<1, 2>>>(x.data, 1);
  inner::add<int, (4 >> 1)><<<dim3(1), dim3(8 >> 2), 0, 0>>>(x.data, 5);
  if (x.count > 0)
    LAUNCH(addUnlessNull, x.data, NULL, 10);
  else
    LAUNCH(overloaded, x.data);
  addUnlessNull<<<1, 2>>>(x.data, nullptr);
  overloaded<<<1, 2>>>(x.data);
  void (*table[])(int*, int) = {overloaded, inner::add<int>};
  int by = 3;
  table[0]<<<1, 2>>>(x.data, by++);
  (*table[1])<<<1, 2>>>(x.data, by++);
  EXPECT(x.read() == std::vector{730, 736});
  EXPECT(std::strlen("k<<<1, 1>>>() __shared__") == 24 && std::strlen(R"x(" k<<<1, 1>>>())x") == 15 && 1'0 == '\n');

  overloaded<<<1, 1025>>>(x.data);
  EXPECT(cudaPeekAtLastError() != cudaSuccess && cudaGetLastError() != cudaSuccess &&
         cudaGetLastError() == cudaSuccess);
}

// Shared memory

__global__ void transpose(const float* from, float* to) {
  __shared__ alignas(16) float tile[8][9];
  static __shared__ volatile int ready;
  tile[threadIdx.y][threadIdx.x] = from[threadIdx.y * 8 + threadIdx.x];
  if (threadIdx.x + threadIdx.y == 0) ready = 1;
  __syncthreads();
  to[threadIdx.y * 8 + threadIdx.x] = tile[threadIdx.x][threadIdx.y] * ready;
}

template <class T>
__global__ void sumInDynamicMemory(const T* x, T* sums) {
  extern __shared__ __align__(8) unsigned char bytes[];
  T* partial = reinterpret_cast<T*>(bytes);
  partial[threadIdx.x] = __ldg(&x[blockIdx.x * blockDim.x + threadIdx.x]);
#pragma unroll
  for (unsigned half = 32; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = static_cast<void*>(everywhere) == bytes ? partial[0] : -1;
}

void sharedMemory() {
  OnDevice<float> square(counting<float>(64));
  OnDevice<float> turned(std::vector<float>(64));
  transpose<<<1, dim3(8, 8)>>>(square.data, turned.data);
  EXPECT(turned.read()[1] == 8 && turned.read()[62] == 55);

  OnDevice<double> x(counting<double>(128));
  OnDevice<double> sums({0, 0});
  sumInDynamicMemory<<<2, 64, 64 * sizeof(double)>>>(x.data, sums.data);
  EXPECT(sums.read() == std::vector{2016.0, 6112.0});
  sumInDynamicMemory<<<1, 64, 60 << 10>>>(x.data, sums.data);
  EXPECT(cudaGetLastError() != cudaSuccess);
  OK(cudaFuncSetAttribute(sumInDynamicMemory<double>, cudaFuncAttributeMaxDynamicSharedMemorySize, 60 << 10));
  sumInDynamicMemory<<<1, 64, 60 << 10>>>(x.data + 1, sums.data);
  EXPECT(sums.read()[0] == 2080);
}

// Atomics

__device__ unsigned blocksDone = 0;
__constant__ int weights[2];

__global__ void gather(int* integers, double* real) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&integers[0], weights[i % 2]);
  atomicMax(&integers[1], i);
  atomicMin(&integers[2], -i);
  atomicOr(&integers[3], 1 << i % 5);
  atomicSub(&integers[4], 1);
  atomicAdd(real, 0.5);
  auto* word = reinterpret_cast<unsigned long long*>(real + 1);
  for (unsigned long long seen = *word, assumed = ~seen; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(word, assumed, __double_as_longlong(__longlong_as_double(assumed) + i));
  }
  __threadfence();
  if (threadIdx.x == 0 && atomicInc(&blocksDone, 100) == gridDim.x - 1) atomicExch(&integers[5], 7);
}

void atomics() {
  const int given[] = {1, 10};
  OK(cudaMemcpyToSymbol(weights, given, sizeof given));
  OnDevice<int> integers(std::vector<int>(6));
  OnDevice<double> real({0, 0});
  gather<<<3, 40>>>(integers.data, real.data);
  EXPECT(integers.read() == std::vector{660, 119, -119, 31, -120, 7});
  EXPECT(real.read() == std::vector{60.0, 7140.0});
  unsigned done = 0;
  OK(cudaMemcpyFromSymbol(&done, blocksDone, sizeof done));
  EXPECT(done == 3);
}

// Warps

__global__ void exchange(int* results) {
  const int lane = threadIdx.x % warpSize;
  int* own = results + 11 * threadIdx.x;
  int sum = lane;
  for (int bits = 16; bits > 0; bits /= 2) sum += __shfl_xor_sync(0xffffffff, sum, bits);
  own[0] = sum;
  own[1] = __shfl_sync(0xffffffff, lane, 1, 8);
  own[2] = __shfl_down_sync(0xffffffff, lane, 2, 4);
  own[3] = __shfl_up_sync(0xffffffff, lane, 3, 16);
  own[4] = __popc(__ballot_sync(0xffffffff, lane % 3 == 0));
  own[5] = 10 * (__any_sync(0xffffffff, lane == 9) != 0) + (__all_sync(0xffffffff, lane < 31) != 0);
  own[6] =
      __syncthreads_count(lane < 5) + 100 * (__syncthreads_or(threadIdx.x == 63) != 0) + (__syncthreads_and(lane) != 0);
  own[7] = lane < 16 ? __shfl_sync(0x0000ffff, lane, 2) : __shfl_sync(0xffff0000, -lane, 20);
  own[8] = __ffs(__match_any_sync(0xffffffff, lane / 10));
  __syncwarp();
  if (lane >= 20) return;
  own[9] = __popc(__ballot_sync(0xffffffff, 1));
  own[10] = __activemask() >> lane & 1;
}

void warps() {
  OnDevice<int> results(std::vector<int>(64 * 11));
  exchange<<<1, 64>>>(results.data);
  const std::vector<int> all = results.read();
  const auto of = [&](int thread) { return std::vector(all.begin() + 11 * thread, all.begin() + 11 * (thread + 1)); };
  EXPECT(of(5) == std::vector{496, 1, 7, 2, 11, 10, 110, 2, 1, 20, 1});
  EXPECT(of(32 + 18) == std::vector{496, 17, 18, 18, 11, 10, 110, -20, 11, 20, 1});
}

// Vector types and intrinsics

__global__ void compute(float4* x, int2 counts) {
  const float4 v = x[0];
  x[0] = make_float4(rsqrtf(v.x), __fmaf_rn(v.y, 2, 1), max(v.z, 5.0F) + min(counts.x, counts.y), __saturatef(v.w));
  const half third = __float2half(1) / __float2half(3);
  x[1] = {__half2float(third), __expf(0), static_cast<float>(__clz(counts.y)),
          __int_as_float(__float_as_int(v.x) + (1 << 23))};
}

void vectors() {
  OnDevice<float> x({4, 2, 3, 9, 0, 0, 0, 0});
  compute<<<1, 1>>>(reinterpret_cast<float4*>(x.data), make_int2(-1, 1));
  EXPECT(x.read() == std::vector<float>{0.5, 5, 4, 1, 0x1.554p-2, 1, 31, 8});
}

// Streams, events and kinds of memory

void runtime() {
  cudaDeviceProp properties;
  OK(cudaGetDeviceProperties(&properties, 0));
  EXPECT(properties.warpSize == 32 && properties.maxThreadsPerBlock == 1024 && properties.multiProcessorCount > 0);
  EXPECT(std::strcmp(cudaGetErrorName(cudaErrorInvalidValue), "cudaErrorInvalidValue") == 0);

  cudaStream_t stream;
  cudaEvent_t start, end;
  int *pinned, *managed, *pooled;
  OK(cudaStreamCreate(&stream));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaMallocHost(&pinned, 8));
  OK(cudaMallocManaged(&managed, 8));
  OK(cudaMallocAsync(&pooled, 8, stream));
  OK(cudaEventRecord(start, stream));
  std::vector<int> pageable{1, 2};
  OK(cudaMemcpyAsync(pooled, pageable.data(), 8, cudaMemcpyHostToDevice, stream));
  pageable = {0, 0};
  OK(cudaMemsetAsync(pooled, 0, 4, stream));
  inner::add<<<1, 2, 0, stream>>>(pooled, 10);
  // The default stream waits for the other.
  OK(cudaMemcpy(managed, pooled, 8, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpyAsync(pinned, managed, 8, cudaMemcpyDefault, stream));
  OK(cudaEventRecord(end, stream));
  OK(cudaEventSynchronize(end));
  float milliseconds = -1;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  EXPECT(milliseconds >= 0 && pinned[0] == 10 && pinned[1] == 12);
  overloaded<<<1, 2>>>(managed);
  OK(cudaDeviceSynchronize());
  EXPECT(managed[1] == 24);
  OK(cudaFreeAsync(pooled, stream));
  OK(cudaFree(managed));
  OK(cudaFreeHost(pinned));
  OK(cudaEventDestroy(start));
  OK(cudaEventDestroy(end));
  OK(cudaStreamDestroy(stream));
}

}  // namespace

int main() {
  launches();
  sharedMemory();
  atomics();
  warps();
  vectors();
  runtime();
  std::printf("%d checks failed\n", failures);
  return failures > 0;
}
