/* The group law with a = -1, and what points of either kind need. */
#include "edwards.h"

void point_set_identity(point *p) {
    cb_limbs_clear((cb_limb *)p, sizeof *p / CB_LIMB_BYTES);
    p->y[0] = p->z[0] = 1;
}

void point_set_affine(point *p, const uint8_t *coordinates) {
    fe_copy(p->x, coordinates);
    fe_copy(p->y, coordinates + FIELD_BYTES);
    fe_set(p->z, 1);
    fe_copy(p->e, p->x);
    fe_copy(p->h, p->y);
}

void point_cswap(point *p, point *q, unsigned swap) {
    for (size_t offset = 0; offset < sizeof *p; offset += sizeof(fe)) {
        fe_cswap((uint8_t *)p + offset, (uint8_t *)q + offset, swap);
    }
}

void point_to_affine(uint8_t *x, uint8_t *y, point *p) {
    fe_inv(p->z, p->z);
    fe_mul(p->e, p->x, p->z);
    fe_mul(p->h, p->y, p->z);
    fe_canonical(x, p->e);
    fe_canonical(y, p->h);
}

CB_REPLACEABLE void twisted_point_double(point *p) {
    double_twisted(p);
}

CB_REPLACEABLE void twisted_point_add(point *p, const uint8_t *minus, const uint8_t *plus,
                                      const uint8_t *t, unsigned negate) {
    add_prepared(p, minus, plus, t, negate);
}

CB_REPLACEABLE void twisted_comb_add(point *p, const affine_addend *q, unsigned negate) {
    add_and_negate(p, q, negate);
}
