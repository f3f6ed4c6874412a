// Plots, and boxes too narrow for a label, are written into one image. There can be a bar for each
// pixel of each row, and a canvas call apiece would take most of a frame.

import { clamp } from '../../util/math.js';

export class Raster {
    #canvas = document.createElement('canvas');
    #image = new ImageData(1, 1);
    pixels = new Int32Array(1);
    width = 1;
    /** Nothing is written above `top` or from `bottom` down. */
    top = 0;
    bottom = 0;

    /**
     * @param {number} width
     * @param {number} height
     */
    clear(width, height) {
        if (width === this.width && height === this.#image.height) {
            this.pixels.fill(0);
            return;
        }
        this.#canvas.width = this.width = width;
        this.#canvas.height = height;
        this.#image = new ImageData(width, height);
        this.pixels = new Int32Array(this.#image.data.buffer);
    }

    /**
     * Fills one column from `top` down to `bottom`.
     * @param {number} x
     * @param {number} top
     * @param {number} bottom
     * @param {number} pixel
     */
    bar(x, top, bottom, pixel) {
        const { pixels, width } = this;
        const end = Math.min(bottom, this.bottom) * width;
        for (let at = Math.max(top, this.top) * width + x; at < end; at += width)
            pixels[at] = pixel;
    }

    /**
     * Copies a line of pixels to each height from `top` down to `bottom`.
     * @param {Int32Array} line
     * @param {number} top
     * @param {number} bottom
     */
    repeat(line, top, bottom) {
        const end = clamp(bottom, this.top, this.bottom);
        for (let y = Math.max(top, this.top); y < end; y++) this.pixels.set(line, y * this.width);
    }

    /** @param {CanvasRenderingContext2D} context */
    drawOn(context) {
        this.#canvas.getContext('2d')?.putImageData(this.#image, 0, 0);
        context.imageSmoothingEnabled = false;
        context.drawImage(this.#canvas, 0, 0);
    }
}
