#pragma OPENCL FP_CONTRACT OFF

static float normal_below(float x) {
    float t = 1 / (1 + 0.2316419f * fabs(x));
    float series = t * (0.31938154f + t * (-0.35656378f + t * (1.7814779f + t * (-1.8212559f + t * 1.3302745f))));
    float tail = 0.3989423f * exp(-0.5f * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

kernel void peer(float rate, global const Contract *restrict contracts, global Prices *restrict prices) {
    Contract it = contracts[get_global_id(0)];
    float spread = it.volatility * sqrt(it.years);
    float d = (log(it.spot / it.strike) + rate * it.years) / spread + 0.5f * spread;
    float discounted = it.strike * exp(-rate * it.years);
    float call = it.spot * normal_below(d) - discounted * normal_below(d - spread);
    prices[get_global_id(0)] = (Prices){call, call - it.spot + discounted};
}
