// The kernels for the virtual GPU, which executes no code: only their names and arguments matter.

// Stands for a node. Its arguments are those of KernelArguments.
kernel void node(global ulong* stamps, global uint* gate, uint slot, uint spin_ticks) {}

// For the launch rules.
kernel void four_words(uint first, uint second, uint third, uint fourth) {}
kernel void no_arguments() {}
