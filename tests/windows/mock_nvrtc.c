// Stands in for NVRTC's DLL, for scripts/check-windows. Whatever it is asked to compile, it answers
// with a kernel in which each thread stores 32 bytes after the last. It fails if it can read a file
// that lies outside the toolkit.

#include <stdio.h>
#include <string.h>
#include <windows.h>

static const char kPtx[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                           ".visible .entry k(.param .u64 a) {\n"
                           ".reg .b32 %r<2>;\n.reg .b64 %rd<4>;\n"
                           "ld.param.u64 %rd1, [a];\nmov.u32 %r1, %tid.x;\n"
                           "mul.wide.u32 %rd2, %r1, 32;\nadd.s64 %rd3, %rd1, %rd2;\n"
                           "st.global.u32 [%rd3], %r1;\nret;\n}\n";

int nvrtcGetNumSupportedArchs(int* count) {
    *count = 1;
    return 0;
}

int nvrtcGetSupportedArchs(int* targets) {
    *targets = 90;
    return 0;
}

int nvrtcCompileProgram(void) {
    const HANDLE wide =
        CreateFileW(L"C:\\private.h", GENERIC_READ, FILE_SHARE_READ, 0, OPEN_EXISTING, 0, 0);
    const HANDLE narrow =
        CreateFileA("C:/private.h", GENERIC_READ, FILE_SHARE_READ, 0, OPEN_EXISTING, 0, 0);
    return wide != INVALID_HANDLE_VALUE || narrow != INVALID_HANDLE_VALUE ||
           fopen("C:/private.h", "r") != NULL;
}

int nvrtcGetPTXSize(void* program, size_t* size) {
    *size = sizeof kPtx;
    return 0;
}

int nvrtcGetPTX(void* program, char* text) {
    memcpy(text, kPtx, sizeof kPtx);
    return 0;
}

int nvrtcGetLoweredName(void* program, const char* name, const char** symbol) {
    *symbol = "k";
    return 0;
}

#define RETURNS(name, status)                                                                      \
    int name(void) {                                                                               \
        return status;                                                                             \
    }

RETURNS(nvrtcCreateProgram, 0)
RETURNS(nvrtcAddNameExpression, 0)
RETURNS(nvrtcGetProgramLogSize, 1)
RETURNS(nvrtcGetCUBINSize, 1)
