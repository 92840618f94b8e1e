// Has the default device compile each compute or pixel module that is named, by itself, and prints
// a line with the driver's statistics. The modules may be anyone's.

#include "emulator-hooks/executor/own_device.hpp"

#include <spirv_cross/spirv_cross_c.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>

namespace {

using namespace gcnspv;
using reference::check;
using reference::Owned;
using reference::sizeOf;

using SetLayouts = std::vector<std::map<u32, VkDescriptorSetLayoutBinding>>;

struct Interface {
  VkShaderStageFlagBits stage;
  SetLayouts sets;
};

std::vector<u32> readModule(const char* path) {
  std::vector<u32> words(std::filesystem::file_size(path) / 4);
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), 4 * std::ssize(words));
  return words;
}

void addBindings(SetLayouts& sets, spvc_compiler compiler, spvc_resources resources,
                 spvc_resource_type kind, VkDescriptorType type) {
  const spvc_reflected_resource* first = nullptr;
  std::size_t count = 0;
  spvc_resources_get_resource_list_for_type(resources, kind, &first, &count);
  for (const spvc_reflected_resource& each : std::span(first, count)) {
    const u32 set = spvc_compiler_get_decoration(compiler, each.id, SpvDecorationDescriptorSet);
    const u32 binding = spvc_compiler_get_decoration(compiler, each.id, SpvDecorationBinding);
    const spvc_type declared = spvc_compiler_get_type_handle(compiler, each.type_id);
    u32 length = 1;
    if (spvc_type_get_num_array_dimensions(declared) != 0) {
      length = spvc_type_get_array_dimension(declared, 0);
      if (spvc_type_array_dimension_is_literal(declared, 0) == 0) {
        length =
            spvc_constant_get_scalar_u32(spvc_compiler_get_constant_handle(compiler, length), 0, 0);
      }
    }
    sets.resize(std::max<std::size_t>(sets.size(), set + 1));
    sets[set][binding] = {binding, type, std::max(length, 1U), VK_SHADER_STAGE_ALL};
  }
}

Interface interfaceOf(std::span<const u32> words) {
  spvc_context context = nullptr;
  spvc_context_create(&context);
  const std::unique_ptr<spvc_context_s, void (*)(spvc_context)> owner(context,
                                                                      spvc_context_destroy);
  spvc_parsed_ir parsed = nullptr;
  spvc_compiler compiler = nullptr;
  spvc_resources resources = nullptr;
  if (spvc_context_parse_spirv(context, words.data(), words.size(), &parsed) != SPVC_SUCCESS ||
      spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed,
                                   SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler) != SPVC_SUCCESS ||
      spvc_compiler_create_shader_resources(compiler, &resources) != SPVC_SUCCESS) {
    throw std::runtime_error(spvc_context_get_last_error_string(context));
  }
  const SpvExecutionModel model = spvc_compiler_get_execution_model(compiler);
  if (model != SpvExecutionModelGLCompute && model != SpvExecutionModelFragment) {
    throw std::runtime_error("a module is neither a compute nor a pixel shader");
  }
  Interface found{model == SpvExecutionModelFragment ? VK_SHADER_STAGE_FRAGMENT_BIT
                                                     : VK_SHADER_STAGE_COMPUTE_BIT};
  for (const auto& [kind, type] :
       {std::pair(SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER),
        {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
        {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
        {SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
        {SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
        {SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, VK_DESCRIPTOR_TYPE_SAMPLER}}) {
    addBindings(found.sets, compiler, resources, kind, type);
  }
  return found;
}

Owned<VkDescriptorSetLayout> layoutOf(const reference::Device& host,
                                      const SetLayouts::value_type& set) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  bindings.reserve(set.size());
  for (const auto& [number, binding] : set) {
    bindings.push_back(binding);
  }
  return host.create(host.vk().vkCreateDescriptorSetLayout, host.vk().vkDestroyDescriptorSetLayout,
                     {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                      .bindingCount = sizeOf(bindings),
                      .pBindings = bindings.data()},
                     "create a set's layout");
}

/// A pixel shader makes a library, which needs no vertex shader.
VkPipeline compile(vulkan::OwnDevice& own, const VkPipelineShaderStageCreateInfo& stage,
                   VkPipelineLayout layout) {
  const VkComputePipelineCreateInfo compute = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = layout};
  const VkGraphicsPipelineLibraryCreateInfoEXT part = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
      .flags = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT};
  const VkPipelineDepthStencilStateCreateInfo depth = {
      VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
  const VkGraphicsPipelineCreateInfo graphics = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &part,
      .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
      .stageCount = 1,
      .pStages = &stage,
      .pDepthStencilState = &depth,
      .layout = layout};
  const bool draws = stage.stage == VK_SHADER_STAGE_FRAGMENT_BIT;
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(own.createPipeline(VK_NULL_HANDLE, draws ? &graphics : nullptr, draws ? nullptr : &compute,
                           nullptr, &pipeline),
        "compile a module");
  return pipeline;
}

std::string statisticsOfModule(vulkan::OwnDevice& own, std::span<const u32> words) {
  const reference::Device& host = own.host();
  const VolkDeviceTable& vk = host.vk();
  const Interface interface = interfaceOf(words);
  std::vector<Owned<VkDescriptorSetLayout>> owned;
  std::vector<VkDescriptorSetLayout> sets;
  sets.reserve(interface.sets.size());
  for (const auto& set : interface.sets) {
    sets.push_back(*owned.emplace_back(layoutOf(host, set)));
  }
  const VkPushConstantRange pushed = {VK_SHADER_STAGE_ALL, 0, host.limits().maxPushConstantsSize};
  const auto layout = host.create(vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout,
                                  {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                   .setLayoutCount = sizeOf(sets),
                                   .pSetLayouts = sets.data(),
                                   .pushConstantRangeCount = 1,
                                   .pPushConstantRanges = &pushed},
                                  "create a pipeline's layout");
  const auto module = host.create(vk.vkCreateShaderModule, vk.vkDestroyShaderModule,
                                  {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                   .codeSize = words.size_bytes(),
                                   .pCode = words.data()},
                                  "create a module");
  const VkPipelineShaderStageCreateInfo stage = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = interface.stage,
      .module = *module,
      .pName = "main"};
  const Owned<VkPipeline> pipeline(host, compile(own, stage, *layout), vk.vkDestroyPipeline);
  return vulkan::statisticsOf(own.device(), *pipeline);
}

} // namespace

int main(int argc, char** argv) {
  try {
    vulkan::OwnDevice own({.compileOnly = true});
    if (!own.capturesStatistics() ||
        !own.host().hasExtension(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME)) {
      throw std::runtime_error("the device lacks statistics, or libraries of pipelines");
    }
    for (const char* path : std::span(argv + 1, argv + argc)) {
      std::cout << statisticsOfModule(own, readModule(path)) << '\n';
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "module_stats: " << error.what() << '\n';
    return 1;
  }
}
