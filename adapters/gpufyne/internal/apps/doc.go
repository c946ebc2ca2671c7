// Package apps holds the test and the benchmarks that run other people's Fyne
// programs, each built with Fyne's own driver and with gpufyne, in real windows.
//
// The programs are copied from the module cache into a temporary module. Each run
// has an X server, a gpusrv and a home folder of its own, and no D-Bus.
package apps
