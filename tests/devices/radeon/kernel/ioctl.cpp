// Preloaded in front of Mesa's amdgpu DRM shim, which answers a driver as the kernel would and
// executes nothing. This follows the driver's mappings, and executes what it submits.

#include "ir/error.hpp"
#include "tests/devices/radeon/kernel/gpu.hpp"

#include <dlfcn.h>
#include <libdrm/amdgpu_drm.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <bit>
#include <cerrno>
#include <cstdarg>
#include <mutex>
#include <span>

namespace gcnspv::radeon {
namespace {

int nextIoctl(int file, unsigned long request, void* argument) {
  static const auto next = reinterpret_cast<decltype(&::ioctl)>(dlsym(RTLD_NEXT, "ioctl"));
  return next(file, request, argument);
}

u64 wholePages(u64 bytes) {
  return (bytes + gpuModel.pageBytes - 1) / gpuModel.pageBytes * gpuModel.pageBytes;
}

/// So that no two buffers share a page.
void alignAddresses(const drm_amdgpu_info& query) {
  if (query.query == AMDGPU_INFO_DEV_INFO) {
    std::bit_cast<drm_amdgpu_info_device*>(query.return_pointer)->virtual_address_alignment =
        gpuModel.pageBytes;
  }
}

class Kernel {
public:
  void beforeIoctl(int file, unsigned command, void* argument) {
    switch (command) {
    case DRM_AMDGPU_GEM_CREATE:
      return roundToPages(static_cast<drm_amdgpu_gem_create*>(argument)->in);
    case DRM_AMDGPU_GEM_VA:
      return changeMapping(file, *static_cast<drm_amdgpu_gem_va*>(argument));
    case DRM_AMDGPU_CS:
      return submit(static_cast<drm_amdgpu_cs*>(argument)->in);
    default:
      return;
    }
  }

private:
  /// The driver maps whole pages, and the shim refuses to map more than it was asked for.
  static void roundToPages(drm_amdgpu_gem_create_in& buffer) {
    buffer.bo_size = wholePages(buffer.bo_size);
  }

  void changeMapping(int file, const drm_amdgpu_gem_va& change) {
    const std::lock_guard lock(mutex_);
    const u64 size = wholePages(change.map_size);
    if (change.operation == AMDGPU_VA_OP_UNMAP || change.operation == AMDGPU_VA_OP_CLEAR) {
      return gpu().unmap(change.va_address, size);
    }
    if (change.operation != AMDGPU_VA_OP_MAP || change.handle == 0 || change.offset_in_bo != 0) {
      fail(ErrorCode::Unsupported, "sparse memory is not modelled");
    }
    drm_amdgpu_gem_mmap place = {.in = {.handle = change.handle}};
    void* bytes = nextIoctl(file, DRM_IOCTL_AMDGPU_GEM_MMAP, &place) != 0
                      ? MAP_FAILED
                      : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file,
                             static_cast<off_t>(place.out.addr_ptr));
    if (bytes == MAP_FAILED) {
      fail(ErrorCode::Limit, "cannot map a buffer of {} bytes", size);
    }
    gpu().map(change.va_address, size,
              {static_cast<std::byte*>(bytes), [size](void* first) { munmap(first, size); }});
  }

  void submit(const drm_amdgpu_cs_in& submission) {
    const std::lock_guard lock(mutex_);
    const std::span chunks(std::bit_cast<drm_amdgpu_cs_chunk**>(submission.chunks),
                           submission.num_chunks);
    for (const drm_amdgpu_cs_chunk* chunk : chunks) {
      if (chunk->chunk_id != AMDGPU_CHUNK_ID_IB) {
        continue;
      }
      const auto& buffer = *std::bit_cast<drm_amdgpu_cs_chunk_ib*>(chunk->chunk_data);
      if (buffer.ip_type != AMDGPU_HW_IP_GFX && buffer.ip_type != AMDGPU_HW_IP_COMPUTE) {
        fail(ErrorCode::Unsupported, "engine {} is not modelled", buffer.ip_type);
      }
      gpu().execute(buffer.va_start, buffer.ib_bytes / 4);
    }
  }

  Gpu& gpu() {
    if (!gpu_) {
      gpu_.reset(gpuModel.create());
    }
    return *gpu_;
  }

  std::mutex mutex_;
  std::unique_ptr<Gpu> gpu_;
};

/// Never destroyed, as the driver may free buffers while the process exits.
Kernel& kernel() {
  static auto* const only = new Kernel;
  return *only;
}

} // namespace
} // namespace gcnspv::radeon

/// A submission that cannot be executed fails, which the driver reports as a lost device.
extern "C" [[gnu::visibility("default")]] int ioctl(int fd, unsigned long request, ...) noexcept {
  using namespace gcnspv;
  va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  // Mesa 25.0's shim does not know this one, and says so in every process.
  if (request == DRM_IOCTL_GET_CAP &&
      static_cast<drm_get_cap*>(argument)->capability == DRM_CAP_ADDFB2_MODIFIERS) {
    static_cast<drm_get_cap*>(argument)->value = 0;
    return 0;
  }
  if (_IOC_TYPE(request) == DRM_IOCTL_BASE) {
    const auto command = static_cast<unsigned>(_IOC_NR(request) - DRM_COMMAND_BASE);
    const auto done = guarded([&] { radeon::kernel().beforeIoctl(fd, command, argument); });
    if (!done) {
      std::fprintf(stderr, "%s: %s\n", radeon::gpuModel.name, done.error().message.c_str());
      errno = EINVAL;
      return -1;
    }
  }
  const int result = radeon::nextIoctl(fd, request, argument);
  if (result == 0 && request == DRM_IOCTL_AMDGPU_INFO) {
    radeon::alignAddresses(*static_cast<drm_amdgpu_info*>(argument));
  }
  return result;
}
