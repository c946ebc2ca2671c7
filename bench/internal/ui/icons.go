package ui

import (
	"image"
	"image/color"
	"image/draw"

	"golang.org/x/exp/shiny/iconvg"
	material "golang.org/x/exp/shiny/materialdesign/icons"
)

const iconSide = 20

// icons rasterises Material icons, as Gio's widget.Icon does before it draws one.
func icons(c color.NRGBA) (pictures []*image.RGBA) {
	for _, data := range [][]byte{
		material.ActionDashboard, material.ActionDNS, material.DeviceStorage, material.HardwareRouter, material.AlertWarning,
		material.ActionSchedule, material.ActionAssessment, material.ActionPayment, material.SocialPeople, material.ActionLock,
		material.CommunicationEmail, material.ActionSettings, material.ActionSearch,
	} {
		picture := image.NewRGBA(image.Rect(0, 0, iconSide, iconSide))
		var rasteriser iconvg.Rasterizer
		rasteriser.SetDstImage(picture, picture.Rect, draw.Src)
		if err := iconvg.Decode(&rasteriser, data, &iconvg.DecodeOptions{Palette: &iconvg.Palette{color.RGBA(c)}}); err != nil {
			panic(err) // the data is constant
		}
		pictures = append(pictures, picture)
	}
	return pictures
}
