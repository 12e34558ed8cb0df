//! Bindings, branches, loops, and the order of evaluation.

use bufschema::prelude::*;

#[test]
fn bindings_shadow_and_destructure() {
    #[device]
    fn f(x: i32) -> [i32; 4] {
        const SCALE: i32 = 3;
        let (a, (b, _), [c, .., d]) = (x, (x + 1, 0.5), [x * SCALE, 0, 0, 7]);
        let x = {
            let x = a + b;
            x * 2
        };
        let late;
        let (mut p, mut q) = (c, d);
        (p, q) = (q, p);
        if x > 5 {
            late = p;
        } else {
            [q, _] = [q - p, 0];
            late = -q;
        }
        [x, p, q, late]
    }
    agree!(f: i32 => [i32; 4], -3..5);
}

#[test]
fn branches_are_expressions() {
    const LIMIT: i32 = 12;
    #[device]
    fn f(x: i32) -> [i32; 5] {
        let by_range = match x {
            i32::MIN..-2 => 0,
            -2 | 0 | LIMIT => 1,
            n @ 1..=5 if n % 2 == 0 => n * 10,
            1..=5 => 2,
            n if n > 10 && n / (n - 10) > 5 => 3,
            _ => 4,
        };
        let by_pair = match (x % 2 == 0, x as f32 * 0.5) {
            (true, 1.0) => 1,
            (false, -1.5..2.0) => 2,
            (_, _) => 3,
        };
        let chained = if let Some(a) = x.checked_sub(1)
            && let Some(b) = 12i32.checked_div(a)
            && b > 2
        {
            b
        } else if x < 0 {
            -1
        } else {
            0
        };
        let labelled = 'found: {
            if x == 3 {
                break 'found 30;
            }
            x
        };
        [by_range, by_pair, chained, labelled, i32::from(x == 0 || 6 / x > 1 || matches!(x, 9 | 11))]
    }
    agree!(f: i32 => [i32; 5], -5..15);
}

#[test]
fn loops_break_and_continue_by_label() {
    #[device]
    fn f(n: u32) -> [u32; 3] {
        let mut sum = 0;
        'rows: for row in 0..n {
            let mut column = 0;
            while column < 10 {
                column += 1;
                match (row + column) % 7 {
                    0 => continue 'rows,
                    1 => continue,
                    2 if row > 8 => break 'rows,
                    3 if row == 2 => break,
                    _ => sum += row * column,
                }
            }
        }
        let (mut value, mut steps) = (n + 1, 0);
        let steps = loop {
            if value == 1 {
                break steps;
            }
            (value, steps) = (if value % 2 == 0 { value / 2 } else { 3 * value + 1 }, steps + 1);
        };
        let mut left = n;
        while let Some(next) = left.checked_sub(4) {
            if next == 5 {
                return [sum, steps, 99];
            }
            left = next;
        }
        [sum, steps, left]
    }
    agree!(f: u32 => [u32; 3], 0..14);
}

#[test]
fn ranges_step_and_reverse_up_to_the_ends_of_their_types() {
    #[device]
    fn f([a, b, step]: [u8; 3]) -> [i64; 7] {
        let (mut out, step) = ([0i64; 7], step as usize * 3 + 1);
        for i in (a..b).step_by(step) {
            out[0] = out[0] * 3 % 1009 + i as i64;
        }
        for i in a..=b {
            out[1] += i64::from(i);
        }
        for i in (a..=b).rev().step_by(step) {
            out[2] = out[2] * 3 % 1009 + i as i64;
        }
        for i in (a..b).step_by(step).rev() {
            out[3] = out[3] * 3 % 1009 + i as i64;
        }
        for (n, i) in (a as i8..b as i8).step_by(step).enumerate().skip(1).take(5) {
            out[4] += n as i64 * i as i64;
        }
        for i in (u64::MAX - b as u64..=u64::MAX).step_by(step) {
            out[5] += (i % 10) as i64;
        }
        let range = a..b;
        out[6] = range.len() as i64 + i64::from(range.contains(&7)) + i64::from((a..=b).contains(&255));
        out
    }
    agree!(f: [u8; 3] => [i64; 7], [[0, 0, 0], [9, 3, 1], [0, 255, 2], [250, 255, 1], [3, 200, 100], [130, 120, 7], [7, 8, 0]]);
}

#[test]
fn slices_iterate_and_split() {
    #[device]
    fn f(mut values: [i32; 7]) -> [i32; 7] {
        let mut out = [0; 7];
        for (a, &b) in values.iter().zip(values[2..].iter().rev()) {
            out[0] += a * b;
        }
        for pair in values.windows(2) {
            out[1] = out[1].max(pair[1] - pair[0]);
        }
        for triple in values.chunks_exact_mut(3) {
            triple.swap(0, 2);
        }
        for value in &mut values[..=3] {
            *value += 1;
        }
        let (front, back) = values.split_at(3);
        out[2] = front.last().copied().unwrap_or(0) + back.len() as i32 + i32::from(back[4..].is_empty());
        out[3..5].copy_from_slice(&values[1..3]);
        out[5..].fill(values[6]);
        out[..2].reverse();
        out
    }
    agree!(f: [i32; 7] => [i32; 7], [[1, 2, 3, 4, 5, 6, 7], [9, -4, 0, 8, 8, -1, 3]]);
}

#[test]
fn operands_are_evaluated_from_left_to_right() {
    #[device]
    fn next(counter: &mut usize) -> usize {
        *counter += 1;
        *counter
    }
    #[device]
    fn f(x: u32) -> [u32; 6] {
        let (mut n, mut slots) = (x as usize, [0usize; 16]);
        let a = n * 100 + next(&mut n) * 10 + n;
        let b = n + {
            n += 1;
            n
        };
        slots[next(&mut n)] = n;
        slots[next(&mut n)] += n;
        let (c, _, d) = (n, next(&mut n), n);
        let skipped = x > 100 && next(&mut n) > 0;
        let mut copy = { n };
        next(&mut { copy });
        next(&mut copy);
        [
            a as u32,
            b as u32,
            (slots[x as usize + 3] * 10 + slots[x as usize + 4]) as u32,
            (c * 10 + d) as u32,
            skipped as u32,
            copy as u32,
        ]
    }
    agree!(f: u32 => [u32; 6], 0..4);
}

#[test]
fn an_index_can_write_to_what_it_indexes() {
    #[device]
    fn pop(stack: &mut [usize; 4]) -> usize {
        stack[0] -= 1;
        stack[0]
    }
    #[device]
    fn f(top: u32) -> [u32; 3] {
        let mut stack = [top as usize, 10, 20, 30];
        stack[pop(&mut stack)] += 5;
        [stack[pop(&mut stack) % 4] as u32, stack[1] as u32, stack[2] as u32]
    }
    agree!(f: u32 => [u32; 3], [2, 3, 4]);
}

#[test]
fn an_update_evaluates_its_place_first_unless_it_is_primitive() {
    #[device]
    fn next(counter: &mut usize) -> usize {
        *counter += 1;
        *counter % 4
    }
    #[device]
    fn generic<T: bufschema::kernel::Number>(values: &mut [T], counter: &mut usize) {
        values[next(counter)] += T::from_f32(next(counter) as f32);
    }
    #[device]
    fn f(start: u32) -> [[f32; 4]; 3] {
        let (mut counter, mut plain, mut any) = (start as usize, [0.0; 4], [0.0f32; 4]);
        let mut vectors = [Float2::splat(0.0); 4];
        plain[next(&mut counter)] += next(&mut counter) as f32;
        vectors[next(&mut counter)] += Float2::splat(next(&mut counter) as f32);
        vectors[counter % 4] -= next(&mut counter) as f32 * 10.0;
        generic(&mut any, &mut counter);
        [plain, any, [vectors[0].x, vectors[1].x, vectors[2].x, vectors[3].x]]
    }
    agree!(f: u32 => [[f32; 4]; 3], 0..4);
}
