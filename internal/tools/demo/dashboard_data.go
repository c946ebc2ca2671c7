package demo

import "math"

// city is one place's made-up weather.
type city struct {
	name, local, language string
	emoji, summary        string
	mean, swing           float64 // of the temperature, in °C
	wind, humidity, sun   float32 // km/h; a fraction; hours
}

func sampleCities() []city {
	const (
		sunny  = "Clear all day, with a light breeze from the sea in the afternoon. The evening stays mild and the night is calm."
		mixed  = "Sunny spells between passing clouds. The wind drops towards evening, and the night is dry and a little cooler."
		wet    = "Showers from late morning, some of them heavy. They ease after dark, leaving mist in places by dawn."
		wintry = "Snow flurries under a low sky. Roads may be icy once the sun has set, and the frost lasts until morning."
	)
	return []city{
		{"Tokyo", "東京", "ja", "🌤️", mixed, 19, 5, 14, 0.58, 7.5},
		{"Cairo", "القاهرة", "ar", "☀️", sunny, 28, 7, 19, 0.31, 11.2},
		{"Athens", "Αθήνα", "el", "☀️", sunny, 24, 5, 22, 0.44, 10.4},
		{"Mumbai", "मुंबई", "mr", "🌧️", wet, 28, 2.5, 27, 0.88, 2.6},
		{"Kyiv", "Київ", "uk", "⛅", mixed, 12, 5, 12, 0.63, 5.1},
		{"Bangkok", "กรุงเทพฯ", "th", "⛈️", wet, 30, 3.5, 9, 0.81, 4.8},
		{"Reykjavik", "Reykjavík", "is", "🌨️", wintry, -1, 2, 38, 0.76, 1.4},
		{"Seoul", "서울", "ko", "🌤️", mixed, 16, 6, 11, 0.52, 8.1},
		{"Haifa", "חיפה", "he", "☀️", sunny, 25, 4, 17, 0.61, 10.9},
		{"Beijing", "北京", "zh", "⛅", mixed, 15, 7, 15, 0.39, 7.2},
		{"Hanoi", "Hà Nội", "vi", "🌦️", wet, 26, 3, 10, 0.84, 3.9},
		{"Sao Paulo", "São Paulo", "pt", "🌦️", wet, 22, 4, 13, 0.74, 5.5},
	}
}

// at is the temperature at an hour of the day.
func (c *city) at(hour float64) float64 {
	return c.mean + c.swing*(math.Cos((hour-15)*math.Pi/12)+0.16*math.Sin(hour*0.8+c.mean))
}

// usual is the same for an average year.
func (c *city) usual(hour float64) float64 {
	return c.mean + c.swing*(0.65*math.Cos((hour-14)*math.Pi/12)-0.25)
}
