import QtQuick 2.0
import org.shotcut.qml 1.0

Metadata {
    type: Metadata.Filter
    name: "halotone"
    mlt_service: "frei0r.halotone"
    qml: "ui.qml"
    keyframes.parameters: [
        Parameter { name: "Strength"; property: "1"; isCurve: true; minimum: 0; maximum: 1 },
        Parameter { name: "Pixel size"; property: "2"; isCurve: true; minimum: 0; maximum: 1 },
        Parameter { name: "Softness"; property: "3"; isCurve: true; minimum: 0; maximum: 1 }
    ]
}
