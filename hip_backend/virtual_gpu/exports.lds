ROCR_1 {
  global: hsa_*; fenceline_virtual_gpu;
  local: *;
};
