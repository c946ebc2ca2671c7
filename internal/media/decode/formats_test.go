package decode_test

import (
	"strings"
	"testing"
)

// Tolerances against ImageMagick, in 8-bit levels.
const (
	exact     = 0
	rounded16 = 1.0 / 256 // one 16-bit step
	rounded   = 1         // ImageMagick keeps 16 bits where the result has 8
	lossyWebP = 1
	lossyJPEG = 3 // the standard leaves the transform's rounding open
)

const (
	flat = " -alpha off "
	grey = " -colorspace Gray "
	cmyk = " -alpha off -colorspace CMYK "
)

type variant struct {
	options   string
	deep      bool
	tolerance float64
}

func checkVariants(t *testing.T, format string, commands func(options string) string, variants []variant) {
	for _, v := range variants {
		t.Run(strings.Join(strings.Fields(v.options), " "), func(t *testing.T) {
			t.Parallel()
			file := saved(t, commands(v.options))
			h, got := decoded(t, file, true)
			if h.Format != format || h.Deep != v.deep {
				t.Errorf("got %+v, want format %s and deep %t", h, format, v.deep)
			}
			want := magickReads(t, file)
			compare(t, got, want, v.tolerance)
			_, got = decoded(t, file, false)
			compare(t, got, want.premultiplied(), v.tolerance+rounded)
		})
	}
}

func convertTo(coder string) func(string) string {
	return func(options string) string { return "convert in -depth 8 " + options + " " + coder + ":out" }
}

func TestPNG(t *testing.T) {
	kind := func(colourType, depth string) string {
		return " -depth " + depth + " -define png:color-type=" + colourType + " -define png:bit-depth=" + depth
	}
	const keyed = " -channel A -threshold 50% +channel -background black -alpha background "
	variants := []variant{
		{flat + grey + kind("0", "1"), false, exact},
		{flat + grey + kind("0", "2"), false, exact},
		{flat + grey + kind("0", "4"), false, exact},
		{flat + grey + kind("0", "8"), false, exact},
		{flat + grey + kind("0", "16"), true, exact},
		{grey + keyed + kind("0", "8"), false, exact},
		{grey + keyed + kind("0", "16"), true, exact},
		{flat + kind("2", "8"), false, exact},
		{flat + kind("2", "16"), true, exact},
		{keyed + kind("2", "8"), false, exact},
		{keyed + kind("2", "16"), true, exact},
		{flat + "-colors 2 -define png:exclude-chunk=bKGD -define png:color-type=3 -define png:bit-depth=1", false, exact},
		{flat + "-colors 3 -define png:color-type=3 -define png:bit-depth=2", false, exact},
		{flat + "-colors 15 -define png:color-type=3 -define png:bit-depth=4", false, exact},
		{flat + "-colors 200" + kind("3", "8"), false, exact},
		{"-colors 200 -depth 8", false, exact},
		{grey + kind("4", "8"), false, exact},
		{grey + kind("4", "16"), true, exact},
		{kind("6", "8"), false, exact},
		{kind("6", "16"), true, exact},
	}
	for _, v := range variants {
		variants = append(variants, variant{v.options + " -interlace PNG", v.deep, v.tolerance})
	}
	checkVariants(t, "PNG", func(options string) string { return "convert in " + options + " PNG:out" }, variants)
}

func TestJPEG(t *testing.T) {
	var variants []variant
	for _, options := range []string{
		grey, grey + "-sampling-factor 2x2", "-quality 100", "-quality 5", "-resize 1x1!",
		"-sampling-factor 1x1", "-sampling-factor 2x1", "-sampling-factor 1x2", "-sampling-factor 2x2",
		"-sampling-factor 4x1", "-sampling-factor 4x2", "-sampling-factor 1x4", "-sampling-factor 3x1",
		"-sampling-factor 2x2,2x1,1x2", "-sampling-factor 1x1,2x2,1x1", "-resize 64x32! -sampling-factor 2x2",
		cmyk, cmyk + "-sampling-factor 2x2", cmyk + "-sampling-factor 2x2,1x1,1x1,2x2", cmyk + "-sampling-factor 2x1",
	} {
		variants = append(variants, variant{options, false, lossyJPEG}, variant{options + " -interlace JPEG", false, lossyJPEG})
	}
	checkVariants(t, "JPEG", convertTo("JPEG"), variants)
}

func TestGIF(t *testing.T) {
	checkVariants(t, "GIF", convertTo("GIF"), []variant{
		{flat, false, exact},
		{"-colors 100", false, exact},
		{"-interlace GIF", false, exact},
		{"-resize 5x3! -interlace GIF", false, exact},
		{flat + "-monochrome", false, exact},
		{"( +clone -negate ) -loop 0 -set comment animated", false, exact},
	})
}

func TestWebP(t *testing.T) {
	checkVariants(t, "WebP", func(options string) string { return "cwebp " + options + " in -o out" }, []variant{
		{"-lossless", false, exact},
		{"-lossless -noalpha", false, exact},
		{"-near_lossless 40", false, exact},
		{"-noalpha", false, lossyWebP},
		{"-q 90", false, lossyWebP},
		{"-q 10 -alpha_method 0", false, lossyWebP},
		{"-alpha_filter best -alpha_q 50", false, lossyWebP},
		{"-resize 64 32", false, lossyWebP},
		{"-resize 1 1", false, lossyWebP},
	})
}

func TestBMP(t *testing.T) {
	checkVariants(t, "BMP", convertTo("BMP"), []variant{
		{"-type TrueColorAlpha", false, exact},
		{flat, false, exact},
		{flat + "-colors 200 -compress None", false, exact},
		{flat + "-colors 200 -compress RLE", false, exact},
		{flat + "-colors 16", false, exact},
		{flat + "-monochrome", false, exact},
		{flat + "-define bmp:subtype=RGB565", false, rounded},
		{flat + "-define bmp:subtype=RGB555", false, rounded},
		{flat + "-define bmp:format=bmp3", false, exact},
		{"-define bmp:format=bmp3 -define bmp3:alpha=true", false, exact},
		{flat + "-define bmp:format=bmp2", false, exact},
		{flat + "-colors 16 -define bmp:format=bmp2", false, exact},
	})
}

func TestTIFF(t *testing.T) {
	const (
		strips = " -define tiff:rows-per-strip=16 "
		tiles  = " -define tiff:tile-geometry=32x16 "
		mono   = flat + "-monochrome "
	)
	to := func(coder string) func(string) string {
		return func(options string) string {
			if !strings.Contains(options, "-depth") {
				options += " -depth 8"
			}
			return "convert in " + options + " " + coder + ":out"
		}
	}
	checkVariants(t, "TIFF", to("TIFF"), []variant{
		{"-compress None", false, exact},
		{"-compress LZW" + strips, false, exact},
		{"-compress LZW -define tiff:predictor=1", false, exact},
		{"-compress Zip" + tiles, false, exact},
		{"-compress RLE" + flat, false, exact},
		{"-compress LZW -define tiff:fill-order=lsb", false, exact},
		{"-compress LZW -interlace Plane" + strips, false, exact},
		{"-compress Zip -interlace Plane" + flat + tiles, false, exact},
		{"-depth 16 -compress Zip", true, exact},
		{"-depth 16 -compress LZW -define tiff:endian=msb" + flat, true, exact},
		{"-depth 16 -interlace Plane", true, exact},
		{"-depth 12 -compress None" + flat, true, rounded16},
		{"-depth 32 -compress Zip" + flat, true, rounded16},
		{"-define tiff:alpha=unspecified", false, exact},
		{grey, false, exact},
		{grey + "-depth 16", true, exact},
		{grey + flat + "-depth 2", false, exact},
		{grey + flat + "-depth 4 -compress LZW", false, exact},
		{grey + flat + "-define quantum:polarity=min-is-white", false, exact},
		{flat + "-colors 200 -type Palette", false, rounded},
		{flat + "-colors 16 -type Palette -depth 4", false, rounded},
		{cmyk, false, rounded},
		{cmyk + "-depth 16", true, rounded16},
		{"-colorspace CMYK", false, rounded},
		{mono + "-depth 1 -compress None", false, exact},
		{mono + "-depth 1 -compress Group4" + strips, false, exact},
		{mono + "-depth 1 -compress Group4 -define quantum:polarity=min-is-black", false, exact},
		{mono + "-depth 1 -compress Fax" + strips, false, exact},
		{mono + "-depth 1 -compress Fax -define tiff:fill-order=lsb", false, exact},
		{flat + "-compress JPEG" + strips, false, lossyJPEG},
		{flat + "-compress JPEG" + tiles, false, lossyJPEG},
		{flat + grey + "-compress JPEG", false, lossyJPEG},
		{cmyk + "-compress JPEG", false, lossyJPEG},
		{"( +clone -negate )", false, exact},
		{"-orient RightTop -depth 16", true, exact},
		{"-orient BottomLeft", false, exact},
	})
	checkVariants(t, "TIFF", to("TIFF64"), []variant{
		{"-compress Zip" + strips, false, exact},
		{"-define tiff:endian=msb" + tiles, false, exact},
	})
}

func TestTIFFWithPremultipliedAlpha(t *testing.T) {
	for _, depth := range []string{"8", "16"} {
		file := saved(t, "convert in -depth "+depth+" -define tiff:alpha=associated TIFF:out")
		want := magickReads(t, file)
		compare(t, reads(t, file), want, rounded)
		_, got := decoded(t, file, false)
		compare(t, got, want.premultiplied(), rounded)
	}
}

// ImageMagick reads this kind premultiplied and takes it for straight, so the
// picture that went in is the reference.
func TestTIFFWithJPEGAndAlpha(t *testing.T) {
	file := saved(t, "convert in -depth 8 -compress JPEG -quality 100 TIFF:out")
	compare(t, reads(t, file), magickReads(t, saved(t, "convert in PNG64:out")), lossyJPEG)
}
