// How far apart two colours look to readers who lack one kind of cone.

// Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
export const VISIONS = {
    typical: [
        [1, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
    ],
    protanopia: [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    deuteranopia: [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.01182, 0.04294, 0.968881],
    ],
    tritanopia: [
        [1.255528, -0.076749, -0.178779],
        [-0.078411, 0.930809, 0.147602],
        [0.004733, 0.691367, 0.3039],
    ],
};
// From linear RGB to XYZ, over the white of D65.
const TO_XYZ = [
    [0.4339, 0.3762, 0.1899],
    [0.2126, 0.7152, 0.0722],
    [0.0177, 0.1095, 0.8728],
];

const times = (matrix, [r, g, b]) => matrix.map((row) => row[0] * r + row[1] * g + row[2] * b);

/** A colour, as "#rrggbb", in CIELAB as it is seen with one of VISIONS. */
export function seen(hex, vision) {
    const linear = [1, 3, 5]
        .map((at) => parseInt(hex.slice(at, at + 2), 16) / 255)
        .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    const simulated = times(vision, linear).map((part) => Math.min(1, Math.max(0, part)));
    const [x, y, z] = times(TO_XYZ, simulated).map((part) =>
        part > 0.008856 ? Math.cbrt(part) : 7.787 * part + 16 / 116,
    );
    return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

/** The least distance (CIE76) between two of the colours. About 2.3 is just noticeable. */
export function leastDistance(colours, vision) {
    const points = colours.map((colour) => seen(colour, vision));
    const distances = points.flatMap((a, i) =>
        points.slice(0, i).map((b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2])),
    );
    return Math.min(...distances);
}
