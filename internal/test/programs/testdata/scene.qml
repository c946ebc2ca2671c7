import QtQuick

Window {
    width: 640; height: 480; visible: true; title: "Scene"

    Rectangle {
        anchors.fill: parent
        gradient: Gradient {
            GradientStop { position: 0; color: "midnightblue" }
            GradientStop { position: 1; color: mouse.wasClicked ? "orange" : "teal" }
        }
        MouseArea { id: mouse; property bool wasClicked; anchors.fill: parent; onClicked: wasClicked = true }
    }
    Rectangle {
        anchors.centerIn: parent
        width: parent.width / 2; height: 120; radius: 24; rotation: 12; opacity: 0.8
        clip: true; layer.enabled: true
        Text { anchors.centerIn: parent; text: "Sphinx of black quartz"; font.pixelSize: 28 }
    }
}
