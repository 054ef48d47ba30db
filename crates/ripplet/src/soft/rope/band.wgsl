// A symmetric, positive definite band matrix, solved by one group.
//
// A rope's stiffness can outweigh its mass a billion times, and a GPU may have no double precision. So each number is the sum of
// two floats (Dekker 1971).

alias Wide = vec2f;

const BAND_WIDTH = WIDTH;

// The entries from the diagonal on, and after them the right-hand side, which becomes the solution.
var<storage, read_write> rope_band: array<array<Wide, WIDTH + 1u>>;

fn kept(value: f32) -> f32 {
    return rounded(vec3f(value)).x;
}

// Exact.
fn wide_sum(a: f32, b: f32) -> Wide {
    let sum = kept(a + b);
    let taken = kept(sum - a);
    return Wide(sum, kept(a - kept(sum - taken)) + kept(b - taken));
}

// Exact. Each factor is cut into two halves of twelve bits.
fn wide_product(a: f32, b: f32) -> Wide {
    let high = bitcast<vec2f>(bitcast<vec2u>(vec2f(a, b)) & vec2u(0xfffff000u));
    let low = vec2f(a, b) - high;
    let product = kept(a * b);
    return Wide(product, kept(kept(kept(high.x * high.y - product) + high.x * low.y) + low.x * high.y) + low.x * low.y);
}

fn plus(a: Wide, b: Wide) -> Wide {
    let sum = wide_sum(a.x, b.x);
    return wide_sum(sum.x, sum.y + (a.y + b.y));
}

fn times(a: Wide, b: Wide) -> Wide {
    let product = wide_product(a.x, b.x);
    return wide_sum(product.x, product.y + (a.x * b.y + a.y * b.x));
}

fn scaled(a: Wide, b: f32) -> Wide {
    return times(a, Wide(b, 0.0));
}

// Zero unless it is positive.
fn reciprocal(value: Wide) -> Wide {
    let guess = inverse_or_zero(value.x);
    return wide_sum(guess, guess * plus(Wide(1.0, 0.0), -scaled(value, guess)).x);
}

// Gaussian elimination on the rows from `first` to `end`, with a lane for each entry that a pivot changes.
fn solve_band(first: u32, end: u32) {
    // The lanes fill a triangle: each row below the pivot, from its diagonal to the last column that the pivot reaches.
    var below = 1u;
    var column = lane;
    while below < WIDTH && column >= WIDTH - below {
        column -= WIDTH - below;
        below++;
    }
    for (var pivot = first; pivot < end; pivot++) {
        storageBarrier();
        if below < WIDTH && pivot + below < end {
            let factor = times(rope_band[pivot][below], reciprocal(rope_band[pivot][0]));
            rope_band[pivot + below][column] = plus(rope_band[pivot + below][column], -times(factor, rope_band[pivot][below + column]));
            if column == 0u {
                rope_band[pivot + below][WIDTH] = plus(rope_band[pivot + below][WIDTH], -times(factor, rope_band[pivot][WIDTH]));
            }
        }
    }
    for (var pivot = end; pivot > first + 1u; pivot--) {
        storageBarrier();
        if lane + 1u < WIDTH && lane + 1u < pivot - first {
            let row = pivot - 2u - lane;
            rope_band[row][WIDTH] = plus(rope_band[row][WIDTH], -times(rope_band[row][lane + 1u], band_solution(pivot - 1u)));
        }
    }
    storageBarrier();
}

fn band_solution(row: u32) -> Wide {
    return times(rope_band[row][WIDTH], reciprocal(rope_band[row][0]));
}
