//@ shared 256
#include "check.h"

template <class T> struct DynamicShared {
    __device__ operator T*() { extern __shared__ int words[]; return (T*)words; }
    __device__ operator const T*() const { extern __shared__ int words[]; return (T*)words; }
    __device__ int alignment() { return 4; }
};
template <> struct DynamicShared<double> {
    __device__ operator double*() { extern __shared__ double wide[]; return wide; }
    __device__ int alignment() { return 8; }
};
template <class T> __device__ T throughShared(T value) {
    T* all = DynamicShared<T>();
    all[threadIdx.x] = value;
    __syncthreads();
    const T first = all[0];
    __syncthreads();
    return first;
}

template <class T> struct Getter;
template <> struct Getter<LibraryType> {};
template <> struct Getter<unsigned> {
    __device__ unsigned* getPointer() { extern __shared__ unsigned counts[]; return counts; }
};

__global__ void sharedMemoryOfAnyType() {
    CHECK(throughShared<int>(threadIdx.x + 7) == 7);
    CHECK(throughShared(threadIdx.x + 0.5) == 0.5);
    CHECK(DynamicShared<float>().alignment() == 4 && DynamicShared<double>().alignment() == 8);
    Getter<unsigned int> getter;
    getter.getPointer()[threadIdx.x] = 3;
    CHECK(((unsigned*)(int*)DynamicShared<int>())[threadIdx.x] == 3);
}

namespace packs {
template <class T, int N = 2> struct alignas(sizeof(T) * N) Pack {
    T items[N];
    T& operator[](int k) { return items[k]; }
};
template <class T, int N> __device__ int bytesOf(const Pack<T, N>&) { return sizeof(T) * N; }
}
template <class T> struct Node {
    T value = T(5);
    Node<T>* next = nullptr;
    Node() {}
    Node(Node* after) : next(after) {}
    Node<char> narrow() const;
};

__global__ void instances() {
    packs::Pack<short, 4> four{{1, 2, 3, 4}};
    packs::Pack<float> two;
    CHECK(four[2] == 3 && sizeof(four) == 8 && alignof(packs::Pack<double>) == 16);
    CHECK(bytesOf(four) == 8 && bytesOf(packs::Pack<packs::Pack<int>, 2>{}) == 16);
    packs::Pack<float, 2>* same = &two;
    (*same)[1] = 6;
    CHECK(two.items[1] == 6);
    Node<long> last;
    Node<long> first(&last);
    CHECK(first.next->value == 5 && sizeof(first) == 16);
}
