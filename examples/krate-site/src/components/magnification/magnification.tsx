import { createSignal } from '@krate/runtime';

/** Magnification is the telescope's focal length divided by the eyepiece's. */
export default function Magnification() {
  const [eyepiece, setEyepiece] = createSignal(25);
  return (
    <div class="panel">
      <p aria-live="polite">
        In a 900 mm telescope, a {eyepiece()} mm eyepiece magnifies <strong>{900 / eyepiece()}</strong> times.
      </p>
      <button type="button" onClick={() => setEyepiece(25)}>25 mm</button>
      <button type="button" onClick={() => setEyepiece(10)}>10 mm</button>
    </div>
  );
}
