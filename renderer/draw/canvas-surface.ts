import { fontOf, type Paint, type Surface } from './surface';

const DASHES = [4, 3];

export function canvasSurface(context: CanvasRenderingContext2D): Surface {
  // Setting a font or a colour parses it, so each is set only when it changes.
  let [font, fillColour] = ['', ''];
  const fillWith = (colour: string): void => {
    if (colour !== fillColour) context.fillStyle = fillColour = colour;
  };
  const stroked = ({ stroke, strokeWidth = 1, dashed }: Paint, draw: () => void): void => {
    if (!stroke) return;
    context.strokeStyle = stroke;
    context.lineWidth = strokeWidth;
    if (dashed) context.setLineDash(DASHES);
    draw();
    if (dashed) context.setLineDash([]);
  };
  context.textBaseline = 'middle';
  return {
    box({ x, y, width, height }, paint) {
      if (width <= 0 || height <= 0) return;
      context.globalAlpha = paint.alpha ?? 1;
      if (paint.fill) fillWith(paint.fill);
      if ((paint.radius ?? 0) < 2) {
        if (paint.fill) context.fillRect(x, y, width, height);
        return stroked(paint, () => context.strokeRect(x, y, width, height));
      }
      context.beginPath();
      context.roundRect(x, y, width, height, paint.radius);
      if (paint.fill) context.fill();
      stroked(paint, () => context.stroke());
    },
    boxes(numbers, fill, alpha) {
      context.globalAlpha = alpha;
      fillWith(fill);
      for (let at = 0; at < numbers.length; at += 4)
        context.fillRect(numbers[at] ?? 0, numbers[at + 1] ?? 0, numbers[at + 2] ?? 0, numbers[at + 3] ?? 0);
    },
    text(text, { x, y }, lettering) {
      const wanted = `${lettering.weight ?? 450} ${lettering.size.toFixed(1)}px ${fontOf(lettering)}`;
      if (wanted !== font) context.font = font = wanted;
      context.globalAlpha = lettering.alpha ?? 1;
      context.textAlign = lettering.align ?? 'left';
      fillWith(lettering.colour);
      context.fillText(text, x, y);
    },
    path(data, paint) {
      const path = new Path2D(data);
      context.globalAlpha = paint.alpha ?? 1;
      if (paint.fill) {
        fillWith(paint.fill);
        context.fill(path);
      }
      stroked(paint, () => context.stroke(path));
    },
  };
}
