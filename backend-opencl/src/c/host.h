#ifndef BUFSCHEMA_HOST_TYPES
#define BUFSCHEMA_HOST_TYPES
#ifdef __OPENCL_VERSION__
typedef char bufschema_char;
typedef long bufschema_long;
#else
#include <stdint.h>
#define __global
typedef int8_t bufschema_char;
typedef int64_t bufschema_long;
typedef uint8_t uchar;
typedef uint16_t ushort;
typedef uint32_t uint;
typedef uint64_t ulong;

#define BUFSCHEMA_VECTOR(name, lane, lanes) \
    typedef struct __attribute__((aligned(sizeof(lane) * lanes))) { lane s[lanes]; } name;
#define BUFSCHEMA_VECTORS(name, lane) \
    BUFSCHEMA_VECTOR(name##2, lane, 2) BUFSCHEMA_VECTOR(name##3, lane, 4) BUFSCHEMA_VECTOR(name##4, lane, 4) \
    BUFSCHEMA_VECTOR(name##8, lane, 8) BUFSCHEMA_VECTOR(name##16, lane, 16)
BUFSCHEMA_VECTORS(char, int8_t)
BUFSCHEMA_VECTORS(uchar, uchar)
BUFSCHEMA_VECTORS(short, int16_t)
BUFSCHEMA_VECTORS(ushort, ushort)
BUFSCHEMA_VECTORS(int, int32_t)
BUFSCHEMA_VECTORS(uint, uint)
BUFSCHEMA_VECTORS(long, int64_t)
BUFSCHEMA_VECTORS(ulong, ulong)
BUFSCHEMA_VECTORS(float, float)
BUFSCHEMA_VECTORS(double, double)
#endif
#endif
