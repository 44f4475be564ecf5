/* Hopper's matrix instruction, which four warps issue together. It exists only in code for sm_90a.
 */
#ifndef WORKERS_NN_CUDA_HOPPER_CUH
#define WORKERS_NN_CUDA_HOPPER_CUH

#include "workers/nn/cuda/ptx.cuh"

/* A right operand of 16 x 64 in shared memory, made of 8 x 8 blocks of 128 bytes in which each
 * column is contiguous. The blocks are `down` and `across` times 16 bytes apart. Adding to the
 * result moves the operand, in the same unit. */
DEVICE uint64_t group_operand(const void *start, int down, int across)
{
    return (shared_address(start) & 0x3ffff) >> 4 | (uint64_t)down << 16 | (uint64_t)across << 32;
}

/* Makes this thread's writes to shared memory visible to the instruction, after a barrier. */
DEVICE void group_publish()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/* Multiplications stand between these two, and until then their registers must be left alone. */
DEVICE void group_begin()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

DEVICE void group_end()
{
    asm volatile("wgmma.commit_group.sync.aligned;\n"
                 "wgmma.wait_group.sync.aligned 0;" ::
                     : "memory");
}

/* Keeps the compiler from moving any use of a sum across this point. */
DEVICE void group_pin(float &sum)
{
    asm volatile("" : "+f"(sum));
}

/* Each warp adds its own left operand times the common right one to four tiles of sums. */
DEVICE void group_multiply(float sums[4][8], const tile &left, uint64_t right)
{
#define EIGHT(t)                                                                                   \
    "+f"(t[0]), "+f"(t[1]), "+f"(t[2]), "+f"(t[3]), "+f"(t[4]), "+f"(t[5]), "+f"(t[6]), "+f"(t[7])
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, "
                 "%18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "
                 "{%32, %33, %34, %35}, %36, 1, 1, 1, 0;"
                 : EIGHT(sums[0]), EIGHT(sums[1]), EIGHT(sums[2]), EIGHT(sums[3])
                 : "r"(left.quarters[0]), "r"(left.quarters[1]), "r"(left.quarters[2]),
                   "r"(left.quarters[3]), "l"(right));
#undef EIGHT
}

#endif
