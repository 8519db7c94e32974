/* Bullet's dynamic-tree broad phase. */
extern "C" {
#include "peers/peer.h"
}

#include <BulletCollision/BroadphaseCollision/btDbvtBroadphase.h>
#include <vector>

namespace {

btVector3 to_bullet(slc_vec3 v) {
    return {v.x, v.y, v.z};
}

class bullet_peer {
  public:
    explicit bullet_peer(const peer_desc &given) : desc(given), proxies(given.frame->body_count) {
    }

    /* Destroying a proxy visits every pair, so the pairs go first. */
    ~bullet_peer() {
        btOverlappingPairCache &cache = *broad_phase.getOverlappingPairCache();
        for (int k = cache.getNumOverlappingPairs() - 1; k >= 0; k--) {
            const btBroadphasePair &pair = cache.getOverlappingPairArray()[k];
            cache.removeOverlappingPair(pair.m_pProxy0, pair.m_pProxy1, nullptr);
        }
        for (btBroadphaseProxy *proxy : proxies) {
            broad_phase.destroyProxy(proxy, nullptr);
        }
    }

    void step() {
        const frame &f = *desc.frame;
        for (uint32_t i = 0; f.step == 0 && i < f.body_count; i++) {
            add(i);
        }
        if (f.step == 0) {
            broad_phase.optimize();
        }
        /* Searching tree against tree pays only when most bodies move. */
        broad_phase.m_deferedcollide = f.moved_count > f.body_count / 2;
        for (uint32_t k = 0; k < f.renewed_count; k++) {
            broad_phase.destroyProxy(proxies[f.renewed[k]], nullptr);
            add(f.renewed[k]);
        }
        for (uint32_t k = 0; k < f.moved_count; k++) {
            const slc_bounds &box = f.bounds[f.moved[k]];
            broad_phase.setAabb(proxies[f.moved[k]], to_bullet(box.min), to_bullet(box.max),
                                nullptr);
        }
        broad_phase.calculateOverlappingPairs(nullptr);
    }

    void list_pairs() {
        btBroadphasePairArray &pairs =
            broad_phase.getOverlappingPairCache()->getOverlappingPairArray();
        for (int k = 0; k < pairs.size(); k++) {
            key_list_add(desc.found,
                         pair_key(index_of(pairs[k].m_pProxy0), index_of(pairs[k].m_pProxy1)));
        }
    }

  private:
    void add(uint32_t i) {
        const slc_bounds &box = desc.frame->bounds[i];
        frame_body *body = &desc.frame->bodies[i];
        proxies[i] =
            broad_phase.createProxy(to_bullet(box.min), to_bullet(box.max), BOX_SHAPE_PROXYTYPE,
                                    body, 1 << body->layer, int(layer_mask(body->layer)), nullptr);
    }

    uint32_t index_of(const btBroadphaseProxy *proxy) const {
        return uint32_t(static_cast<frame_body *>(proxy->m_clientObject) - desc.frame->bodies);
    }

    peer_desc desc;
    btDbvtBroadphase broad_phase;
    std::vector<btBroadphaseProxy *> proxies;
};

constexpr peer_kind describe() {
    peer_kind kind{};
    kind.name = "bullet";
    kind.work = FINDS_FAT_PAIRS;
    kind.serial = true;
    kind.create = [](const peer_desc *desc) -> void * { return new bullet_peer(*desc); };
    kind.destroy = [](void *peer) { delete static_cast<bullet_peer *>(peer); };
    kind.step = [](void *peer) { static_cast<bullet_peer *>(peer)->step(); };
    kind.after_step = [](void *peer) { static_cast<bullet_peer *>(peer)->list_pairs(); };
    return kind;
}

} // namespace

const peer_kind peer_bullet = describe();
