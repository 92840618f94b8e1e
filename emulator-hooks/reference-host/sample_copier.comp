#version 450
// Copies between a multisampled image and a buffer with a whole picture for each layer and sample.

layout(binding = 0, r32ui) uniform uimage2DMSArray image;
layout(binding = 1) buffer Pictures { uint words[]; };
layout(push_constant) uniform Direction { bool toImage; };

void main() {
  ivec3 id = ivec3(gl_WorkGroupID);
  ivec2 size = imageSize(image).xy;
  int samples = imageSamples(image);
  ivec3 texel = ivec3(id.xy, id.z / samples);
  int word = (id.z * size.y + id.y) * size.x + id.x;
  if (toImage) {
    imageStore(image, texel, id.z % samples, uvec4(words[word]));
  } else {
    words[word] = imageLoad(image, texel, id.z % samples).x;
  }
}
