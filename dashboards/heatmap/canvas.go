package heatmap

import (
	"errors"
	"image"
	"image/color"
	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// canvas is an image with fonts to write on it.
type canvas struct {
	*image.RGBA
	plain, bold, title font.Face
}

func newCanvas(bounds image.Rectangle) (*canvas, error) {
	var problems []error
	face := func(file []byte, size float64) font.Face {
		parsed, err := opentype.Parse(file)
		if err != nil {
			problems = append(problems, err)
			return nil
		}
		made, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
		problems = append(problems, err)
		return made
	}
	c := &canvas{image.NewRGBA(bounds), face(goregular.TTF, 18), face(gobold.TTF, 18), face(gobold.TTF, 28)}
	c.fill(bounds, white)
	return c, errors.Join(problems...)
}

func (c *canvas) fill(box image.Rectangle, colour color.RGBA) {
	draw.Draw(c.RGBA, box, image.NewUniform(colour), image.Point{}, draw.Src)
}

func (c *canvas) frame(box image.Rectangle, thickness int, colour color.RGBA) {
	inner := box.Inset(thickness)
	c.fill(image.Rect(box.Min.X, box.Min.Y, box.Max.X, inner.Min.Y), colour)
	c.fill(image.Rect(box.Min.X, inner.Max.Y, box.Max.X, box.Max.Y), colour)
	c.fill(image.Rect(box.Min.X, box.Min.Y, inner.Min.X, box.Max.Y), colour)
	c.fill(image.Rect(inner.Max.X, box.Min.Y, box.Max.X, box.Max.Y), colour)
}

func (c *canvas) width(face font.Face, text string) int { return font.MeasureString(face, text).Ceil() }

// write draws text from x on a baseline, cut short if it is wider than room.
func (c *canvas) write(face font.Face, colour color.RGBA, x, baseline, room int, text string) {
	runes := []rune(text)
	for keep := min(len(runes), room/4); c.width(face, text) > room && keep > 0; keep-- {
		text = string(runes[:keep-1]) + "…"
	}
	drawer := font.Drawer{Dst: c.RGBA, Src: image.NewUniform(colour), Face: face, Dot: fixed.P(x, baseline)}
	drawer.DrawString(text)
}
