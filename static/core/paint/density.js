// Sums the narrow entries of a strip by pixel column. A column that holds anything is tinted, and
// is solid from its foot up to the share of its time that was spent running. So sparse work stays
// visible, dense work reads as a plot, and an interval of a pixel or more stands at full height.

/** @import {Raster} from './raster.js' */

export class Density {
    #busy = new Float32Array(0);
    /** The weight of the entry that gave each column its colours. */
    #weight = new Float32Array(0);
    #solid = new Int32Array(0);
    #tint = new Int32Array(0);
    #first = 0;
    #end = 0;

    /** @param {number} width */
    begin(width) {
        if (this.#busy.length !== width) {
            this.#busy = new Float32Array(width);
            this.#weight = new Float32Array(width);
            this.#solid = new Int32Array(width);
            this.#tint = new Int32Array(width);
        }
        this.#first = width;
        this.#end = 0;
    }

    /**
     * @param {number} left
     * @param {number} right
     * @param {number} busy the share of it spent running
     * @param {number} weight above 0; the heaviest entry of a column colours it
     * @param {number} solid the pixel for the running share
     * @param {number} tint the pixel for the rest of the column
     */
    add(left, right, busy, weight, solid, tint) {
        const first = Math.max(0, Math.floor(left));
        const end = Math.min(this.#busy.length, Math.max(Math.ceil(right), Math.floor(left) + 1));
        for (let x = first; x < end; x++) {
            this.#busy[x] += busy * (Math.min(right, x + 1) - Math.max(left, x));
            if (weight <= this.#weight[x]) continue;
            this.#weight[x] = weight;
            this.#solid[x] = solid;
            this.#tint[x] = tint;
        }
        this.#first = Math.min(this.#first, first);
        this.#end = Math.max(this.#end, end);
    }

    /**
     * @param {Raster} raster
     * @param {number} top
     * @param {number} height
     */
    flush(raster, top, height) {
        const bottom = top + height;
        for (let x = this.#first; x < this.#end; x++) {
            if (!this.#weight[x]) continue;
            const level = bottom - Math.min(height, Math.ceil(this.#busy[x] * height - 1e-4));
            raster.bar(x, top, level, this.#tint[x]);
            raster.bar(x, level, bottom, this.#solid[x]);
        }
        this.#busy.fill(0, this.#first, this.#end);
        this.#weight.fill(0, this.#first, this.#end);
    }
}
