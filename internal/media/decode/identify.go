package decode

import (
	"bytes"
	"errors"
	"fmt"
	"image"
)

const knownFormats = "PNG, JPEG, GIF, WebP, BMP, TIFF, SVG"

type format struct {
	name string
	open func(data []byte) (picture, error)
}

// HeadBytes is how much of a file CheckHead needs.
const HeadBytes = 4096

// CheckHead refuses a file that begins as no known image does.
func CheckHead(head []byte) error {
	_, err := identify(head, image.Point{}, 0)
	return err
}

func identify(data []byte, size image.Point, headerMemory int) (format, error) {
	switch {
	case len(data) == 0:
		return format{}, errors.New("the file is empty")
	case hasAt(data, 0, "\x89PNG"):
		return format{"PNG", openPNG}, nil
	case hasAt(data, 0, "\xff\xd8"):
		return format{"JPEG", openJPEG}, nil
	case hasAt(data, 0, "GIF87a", "GIF89a"):
		return format{"GIF", openGIF}, nil
	case hasAt(data, 0, "RIFF") && hasAt(data, 8, "WEBP"):
		return format{"WebP", openWebP}, nil
	case isBMP(data):
		return format{"BMP", openBMP}, nil
	case hasAt(data, 0, "II*\x00", "MM\x00*", "II+\x00", "MM\x00+"):
		return format{"TIFF", openTIFF}, nil
	case Scalable(data):
		return format{"SVG", func(data []byte) (picture, error) { return openSVG(data, size, headerMemory) }}, nil
	}
	if what := recognise(data); what != "" {
		return format{}, fmt.Errorf("%s, not an image in a known format (%s)", what, knownFormats)
	}
	return format{}, errors.New("not an image in a known format (" + knownFormats + ")")
}

// recognise names the files that people mistake for a readable image.
func recognise(data []byte) string {
	switch {
	case hasAt(data, 4, "ftyp") && bytes.Contains(data[:min(len(data), 40)], []byte("avif")):
		return "an AVIF file"
	case hasAt(data, 4, "ftyphei", "ftyphev", "ftypmif1", "ftypmsf1"):
		return "a HEIC file"
	case hasAt(data, 4, "ftyp"):
		return "an MP4 or QuickTime file"
	case hasAt(data, 0, "\xff\x0a", "\x00\x00\x00\x0cJXL "):
		return "a JPEG XL file"
	case hasAt(data, 0, "\xff\x4f\xff\x51", "\x00\x00\x00\x0cjP  "):
		return "a JPEG 2000 file"
	case hasAt(data, 0, "%PDF-"):
		return "a PDF file"
	case hasAt(data, 0, "\x00\x00\x01\x00") && hasAt(data, 5, "\x00") && !hasAt(data, 4, "\x00"):
		return "an ICO file"
	case hasAt(data, 0, "8BPS"):
		return "a Photoshop file"
	case hasAt(data, 0, "gimp xcf"):
		return "a GIMP XCF file"
	case hasAt(data, 0, "v/1\x01"):
		return "an OpenEXR file"
	case hasAt(data, 0, "qoif"):
		return "a QOI file"
	case hasAt(data, 0, "P1\n", "P2\n", "P3\n", "P4\n", "P5\n", "P6\n", "P7\n"):
		return "a Netpbm file"
	case hasAt(data, 0, "\x1f\x8b"):
		return "a gzip file"
	case hasAt(data, 0, "PK\x03\x04"):
		return "a ZIP archive"
	case hasAt(data, 0, "version https://git-lfs"):
		return "a Git LFS pointer"
	}
	return recogniseMarkup(data)
}

func recogniseMarkup(data []byte) string {
	head := bytes.TrimLeft(bytes.ToLower(data[:min(len(data), 4096)]), "\ufeff \t\r\n")
	switch {
	case !hasAt(head, 0, "<"):
		return ""
	case hasAt(head, 0, "<!doctype html") || bytes.Contains(head, []byte("<html")):
		return "an HTML page"
	case hasAt(head, 0, "<?xml"):
		return "an XML file"
	}
	return ""
}

// hasAt reports whether one of the marks stands at the given offset.
func hasAt(data []byte, at int, marks ...string) bool {
	for _, m := range marks {
		if at+len(m) <= len(data) && string(data[at:at+len(m)]) == m {
			return true
		}
	}
	return false
}
