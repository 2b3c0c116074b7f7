/* Comes before each source of the harness. None of its functions takes or returns a float, so on
   ARM its objects may be linked with code of either float ABI. This tells the linker so. */
#if defined(__arm__) && !defined(__ASSEMBLER__)
__asm__(".eabi_attribute Tag_ABI_VFP_args, 3");
#endif
