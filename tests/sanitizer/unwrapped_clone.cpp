// The thread sanitizer of clang 14 fails in its wrapper of clone(), with which QProcess starts a
// child. This goes straight to the C library, as earlier releases did.

#include <cstdlib> // It says which C library this is.

#if defined(__clang__) && defined(__GLIBC__)
#if __clang_major__ == 14 && __has_feature(thread_sanitizer)
extern "C" int __clone(int (*)(void*), void*, int, void*, void*, void*, void*);
extern "C" int cloneUnwrapped(int (*start)(void*), void* stack, int flags, void* argument,
                              void* parentId, void* storage, void* childId) __asm__("clone");
extern "C" int cloneUnwrapped(int (*start)(void*), void* stack, int flags, void* argument,
                              void* parentId, void* storage, void* childId) {
    return __clone(start, stack, flags, argument, parentId, storage, childId);
}
#endif
#endif
