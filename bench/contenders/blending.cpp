#include <sloth/sloth.hpp>

#include "crowd_job.hpp"

namespace bench {
namespace {

using Local = sloth::Trs<float>;
using Layer = sloth::Layer<float>;

struct CrossFade {
    void operator()(std::span<const Local> from, std::span<const Local> to, float weight,
                    std::span<Local> out) const {
        sloth::cross_fade(from, Layer{to, weight}, out);
    }
};

struct MixLayers {
    void operator()(std::span<const Local> from, std::span<const Local> to, float weight,
                    std::span<Local> out) const {
        const std::array layers = {Layer{from, 1 - weight}, Layer{to, weight}};
        sloth::mix_layers(layers, out);
    }
};

const bool entered = enter_job<BlendJob<Local, CrossFade>>("cross_fade", "plain", Kind::slerp) &&
                     enter_job<BlendJob<Local, MixLayers>>("mix_layers", "two", Kind::nlerp);

}  // namespace
}  // namespace bench
