/* The machine instructions that the kernels use directly. */
#ifndef WORKERS_NN_CUDA_PTX_CUH
#define WORKERS_NN_CUDA_PTX_CUH

#include <stdint.h>

#define DEVICE static __device__ __forceinline__

/* A 16 x 16 matrix of 16-bit values, spread over a warp as four 8 x 8 quarters. Of each quarter,
 * lane l holds row l / 4, columns 2 (l % 4) and the next. */
struct tile {
    uint32_t quarters[4];
};

DEVICE char *dynamic_shared()
{
    extern __shared__ uint4 memory[];
    return (char *)memory;
}

DEVICE uint32_t shared_address(const void *pointer)
{
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

/* sums[4] += a (16 x 16) times b (16 x 8), in bf16 or in half precision. */
template <bool HALF> DEVICE void multiply_add(float *sums, const tile &a, uint32_t b0, uint32_t b1)
{
#define MMA(type)                                                                                  \
    asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 "                             \
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                          \
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                               \
        : "r"(a.quarters[0]), "r"(a.quarters[1]), "r"(a.quarters[2]), "r"(a.quarters[3]), "r"(b0), \
          "r"(b1))
    if (HALF)
        MMA("f16");
    else
        MMA("bf16");
#undef MMA
}

/* Lanes 8 i to 8 i + 7 point at the rows of quarter i in shared memory. FLIP transposes each. */
template <bool FLIP> DEVICE tile load_quarters(const void *row)
{
    tile t;
#define LDMATRIX(form)                                                                             \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];"        \
                 : "=r"(t.quarters[0]), "=r"(t.quarters[1]), "=r"(t.quarters[2]),                  \
                   "=r"(t.quarters[3])                                                             \
                 : "r"(shared_address(row))                                                        \
                 : "memory")
    if (FLIP)
        LDMATRIX(".trans");
    else
        LDMATRIX("");
#undef LDMATRIX
    return t;
}

DEVICE uint32_t flip_quarter(uint32_t quarter)
{
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(quarter));
    return quarter;
}

/* Starts to copy 8 or 16 bytes to shared memory, or to zero them when not `valid`. */
template <int BYTES> DEVICE void copy_start(void *to, const void *from, bool valid)
{
    if (BYTES == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                     "l"(from), "r"(valid ? 16 : 0));
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(shared_address(to)),
                     "l"(from), "r"(valid ? 8 : 0));
}

/* A launch may start before the one that it follows has ended (gpu_launch.starts_early). This
 * waits for that end, and lets the next such launch start. */
DEVICE void await_predecessor()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* Closes a group of this thread's copies. */
DEVICE void copy_commit()
{
    asm volatile("cp.async.commit_group;");
}

/* Waits for all but the latest PENDING groups. */
template <int PENDING> DEVICE void copy_wait()
{
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

#endif
