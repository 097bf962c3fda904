#pragma once

// The sm_80 instructions that the tensor blur is made of. For older cards they compile to nothing, and the
// planner never picks that variant.

#include "kernels/device/quad.cuh"
#include "kernels/filters/blur/tensor_bands.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define HALOTONE_SM80_ASM(...) asm volatile(__VA_ARGS__)
#else
#define HALOTONE_SM80_ASM(...)
#pragma nv_diag_suppress declared_but_not_referenced, used_before_set
#endif

// NOLINTBEGIN(misc-unused-parameters): the host's pass sees no assembly.
namespace halotone::cuda {

/// Sums of a 16x8 product. With g = lane / 4 and t = lane % 4, a thread holds columns 2t and 2t + 1 of row g,
/// then of row g + 8.
struct Sums {
  Word value[4];
};

/// sums += A * B over `kPieces` pieces of unsigned bytes, two an instruction. A 16x8 piece of B is one word:
/// rows 4t to 4t + 3 of column g.
template <int kPieces>
__device__ void multiply_add(Sums& sums, const BandPiece (&a)[kPieces], const Word (&b)[kPieces]) {
  Word* c = sums.value;
#pragma unroll
  for (int i = 0; i + 1 < kPieces; i += 2) {
    HALOTONE_SM80_ASM("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
                      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
                      : "r"(a[i].upper), "r"(a[i].lower), "r"(a[i + 1].upper), "r"(a[i + 1].lower), "r"(b[i]), "r"(b[i + 1]));
  }
  if (kPieces % 2 == 1) {
    HALOTONE_SM80_ASM(
        "mma.sync.aligned.m16n8k16.row.col.s32.u8.u8.s32 {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};" : "+r"(
            c[0]),
        "+r"(c[1]), "+r"(c[2]), "+r"(c[3]) : "r"(a[kPieces - 1].upper), "r"(a[kPieces - 1].lower),
        "r"(b[kPieces - 1]));
  }
}

/// An address in shared memory, as PTX wants it.
__device__ inline Word shared_address(const void* pointer) {
  return static_cast<Word>(__cvta_generic_to_shared(pointer));
}

/// Loads 16 rows of `kPieces` 16-byte pieces as B operands: rows 0 to 7 into `upper`, 8 to 15 into `lower`.
/// Lane n passes the address of piece n / 8 % 2 of row n % 8 + 8 * (n / 16). An odd count reads one piece
/// more.
template <int kPieces>
__device__ void load_pieces(Word address, Word (&upper)[kPieces], Word (&lower)[kPieces]) {
#pragma unroll
  for (int i = 0; i < kPieces; i += 2) {
    Word next_upper = 0;
    Word next_lower = 0;
    HALOTONE_SM80_ASM("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3},[%4];" : "=r"(upper[i]),
                      "=r"(next_upper), "=r"(lower[i]), "=r"(next_lower) : "r"(address + 16 * i) : "memory");
    if (i + 1 < kPieces) {
      upper[i + 1] = next_upper;
      lower[i + 1] = next_lower;
    }
  }
}

/// Stores four BGRA pixels, and leaves L1 to a palette's index.
__device__ inline void store_past_l1(void* to, const Quad& quad) {
  HALOTONE_SM80_ASM("st.global.L1::no_allocate.v4.u32 [%0],{%1,%2,%3,%4};" ::"l"(to), "r"(quad.pixel[0]),
                    "r"(quad.pixel[1]), "r"(quad.pixel[2]), "r"(quad.pixel[3]) : "memory");
}

/// Starts copying 16 bytes from global to shared memory, through no register.
__device__ inline void start_copy(Word to, std::uintptr_t from) {
  HALOTONE_SM80_ASM("cp.async.cg.shared.global [%0],[%1],16;" ::"r"(to), "l"(from) : "memory");
}

__device__ inline void end_copy_group() { HALOTONE_SM80_ASM("cp.async.commit_group;" :: : "memory"); }

/// Waits until at most `kPending` of this thread's groups are unfinished.
template <int kPending>
__device__ void await_copy_groups() {
  HALOTONE_SM80_ASM("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

}  // namespace halotone::cuda
// NOLINTEND(misc-unused-parameters)
