//! One picture from a camera.

#[cfg(feature = "program")]
use image::RgbImage;
use jpeg_encoder::{Encoder, ImageBuffer, JpegColorType};
use openh264::formats::YUVSource;

/// Pieces stay easy to tell apart, at some 40 kB a picture.
const JPEG_QUALITY: u8 = 70;

/// Planar YUV 4:2:0 in video range, with an even width and height.
#[derive(Clone)]
pub struct Frame {
    width: u16,
    height: u16,
    pub(super) bytes: Vec<u8>,
}

impl Frame {
    pub(super) fn blank(width: u16, height: u16) -> Self {
        Self { width, height, bytes: vec![0; usize::from(width) * usize::from(height) * 3 / 2] }
    }

    /// A decoder's picture, made smaller by the least whole factor that leaves at most `most_pixels`.
    pub fn shrunk(picture: &impl YUVSource, most_pixels: usize) -> Self {
        let ((width, height), strides) = (picture.dimensions(), picture.strides());
        let factor = (1..).find(|factor| (width / factor) * (height / factor) <= most_pixels).unwrap_or(1);
        let [width, height] = [width, height].map(|length| (length / factor) & !1);
        let mut frame = Self::blank(width as u16, height as u16);
        let (luma, blue, red) = frame.planes_mut();
        shrink_plane(picture.y(), strides.0, factor, luma, width);
        shrink_plane(picture.u(), strides.1, factor, blue, width / 2);
        shrink_plane(picture.v(), strides.2, factor, red, width / 2);
        frame
    }

    pub fn size(&self) -> (usize, usize) {
        (self.width.into(), self.height.into())
    }

    /// Brightness, and then the blue and red differences at half the width and height.
    pub fn planes(&self) -> (&[u8], &[u8], &[u8]) {
        let (luma, chroma) = self.bytes.split_at(self.bytes.len() * 2 / 3);
        let (blue, red) = chroma.split_at(chroma.len() / 2);
        (luma, blue, red)
    }

    pub(super) fn planes_mut(&mut self) -> (&mut [u8], &mut [u8], &mut [u8]) {
        let pixels = self.bytes.len() * 2 / 3;
        let (luma, chroma) = self.bytes.split_at_mut(pixels);
        let (blue, red) = chroma.split_at_mut(pixels / 4);
        (luma, blue, red)
    }

    /// By the matrix of BT.601, in 256ths.
    #[cfg(feature = "program")]
    pub fn to_rgb(&self) -> RgbImage {
        let ((luma, blue, red), (width, _)) = (self.planes(), self.size());
        let mut picture = RgbImage::new(self.width.into(), self.height.into());
        for (y, (row, luma)) in picture.chunks_exact_mut(3 * width).zip(luma.chunks_exact(width)).enumerate() {
            let (blue, red) = (&blue[y / 2 * width / 2..], &red[y / 2 * width / 2..]);
            for x in 0..width {
                let light = 298 * (luma[x] as i32 - 16) + 128;
                let (blue, red) = (blue[x / 2] as i32 - 128, red[x / 2] as i32 - 128);
                row[3 * x] = level(light + 409 * red);
                row[3 * x + 1] = level(light - 100 * blue - 208 * red);
                row[3 * x + 2] = level(light + 516 * blue);
            }
        }
        picture
    }

    pub fn to_jpeg(&self) -> Vec<u8> {
        let stretch = |zero: f32, span: f32, new_zero: f32| {
            std::array::from_fn(|level| ((level as f32 - zero) * 255.0 / span + new_zero).round() as u8)
        };
        let image = FullRange { frame: self, luma: stretch(16.0, 219.0, 0.0), chroma: stretch(128.0, 224.0, 128.0) };
        let mut jpeg = Vec::new();
        Encoder::new(&mut jpeg, JPEG_QUALITY).encode_image(image).expect("a frame has pixels, and memory takes writes");
        jpeg
    }
}

/// Each new sample is the mean of a square of old ones.
fn shrink_plane(source: &[u8], stride: usize, factor: usize, plane: &mut [u8], width: usize) {
    for (y, row) in plane.chunks_exact_mut(width.max(1)).enumerate() {
        let mut sums = vec![0; width];
        for line in source[y * factor * stride..].chunks(stride).take(factor) {
            for x in 0..width * factor {
                sums[x / factor] += usize::from(line[x]);
            }
        }
        row.iter_mut().zip(sums).for_each(|(sample, sum)| *sample = (sum / (factor * factor)) as u8);
    }
}

#[cfg(feature = "program")]
fn level(in_256ths: i32) -> u8 {
    match in_256ths >> 8 {
        ..0 => 0,
        level @ 0..=255 => level as u8,
        _ => 255,
    }
}

/// A frame with its levels stretched over 0 to 255, as JPEG has them.
struct FullRange<'a> {
    frame: &'a Frame,
    luma: [u8; 256],
    chroma: [u8; 256],
}

impl ImageBuffer for FullRange<'_> {
    fn get_jpeg_color_type(&self) -> JpegColorType {
        JpegColorType::Ycbcr
    }

    fn width(&self) -> u16 {
        self.frame.width
    }

    fn height(&self) -> u16 {
        self.frame.height
    }

    fn fill_buffers(&self, y: u16, rows: &mut [Vec<u8>; 4]) {
        let ((luma, blue, red), (width, _), y) = (self.frame.planes(), self.frame.size(), usize::from(y));
        rows[0].extend(luma[y * width..][..width].iter().map(|&level| self.luma[usize::from(level)]));
        for (row, plane) in rows[1..].iter_mut().zip([blue, red]) {
            let levels = &plane[y / 2 * width / 2..][..width / 2];
            row.extend(levels.iter().flat_map(|&level| [self.chroma[usize::from(level)]; 2]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_takes_means_and_leaves_out_the_padding() {
        let luma = [10, 30, 100, 200, 0, 0].repeat(4);
        let (blue, red) = ([50, 70, 0].repeat(2), [128, 128, 0].repeat(2));
        let picture = openh264::formats::YUVSlices::new((&luma, &blue, &red), (4, 4), (6, 3, 3));
        assert_eq!(Frame::shrunk(&picture, 15).bytes, [20, 150, 20, 150, 60, 128]);
        assert_eq!(Frame::shrunk(&picture, 16).size(), (4, 4));
    }

    #[test]
    fn the_standard_colour_bars_come_out_in_their_colours() {
        for (yuv, rgb) in [
            ([235, 128, 128], [255; 3]),
            ([16, 128, 128], [0; 3]),
            ([81, 90, 240], [255, 0, 0]),
            ([41, 240, 110], [0, 0, 255]),
        ] {
            let frame = Frame { width: 2, height: 2, bytes: vec![yuv[0], yuv[0], yuv[0], yuv[0], yuv[1], yuv[2]] };
            assert_eq!(frame.to_rgb().get_pixel(1, 1).0, rgb);
        }
    }
}
