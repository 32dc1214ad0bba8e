// Lets backends/compute/portable/*.inc compile as OpenCL C, for the element type T.
// The host defines T and IS_COMPLEX.

typedef ulong Index;
typedef uint Word;
#if KRONKET_FP64
typedef double Wide;
#else
typedef float Wide;
#endif

#define KRONKET_INLINE static inline
#define KRONKET_GENERIC static inline
#define KRONKET_GLOBAL global

#if IS_COMPLEX
#define KRONKET_ONE (T)(1, 0)

static inline T multiply(T a, T b) {
    return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

static inline T conjugate(T a) {
    return (T)(a.x, -a.y);
}

#define magnitude_of(a) hypot((a).x, (a).y)
#else
#define KRONKET_ONE 1
#define multiply(a, b) ((a) * (b))
#define conjugate(a) (a)
#define magnitude_of(a) fabs(a)
#endif

#define add_atomically atomic_add

static inline Index least(Index a, Index b) {
    return a < b ? a : b;
}

// An array arrives as two arguments, since a cl_mem cannot point inside a buffer.
#define ARRAY(name) global char *name##_buffer, Index name##_offset
#define ELEMENTS(Type, name) ((global Type*)(name##_buffer + name##_offset))

#define FOR_EACH(index, count) for (Index index = get_global_id(0); index < (count); index += get_global_size(0))
