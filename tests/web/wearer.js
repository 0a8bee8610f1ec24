// Someone in an emulated headset. They find buttons in the scene as eyes would, and press them through WebXR alone.
(() => {
  const xr = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: true, visibilityMask: null });
  xr.installRuntime({ forceInstall: true });
  const wearer = (window.wearer = {
    xr,
    // The truth: where the headset's origin is in the rig's room, and where the head is.
    origin: { yaw: 0, x: 0, z: 0 },
    head: { x: 0, y: 1.6, z: 0, yaw: 0, pitch: 0 },
    followsBody: true,
    // Software rendering is slow, so frames are few, and draw calls are counted but carried out only for a picture.
    frame_ms: 70,
    draws: false,
    frames: [],
  });

  let scene;
  window.__THREE_DEVTOOLS__ = new EventTarget();
  __THREE_DEVTOOLS__.addEventListener("observe", ({ detail }) => {
    if (detail.isWebGLRenderer) wearer.renderer = detail;
    if (detail.isScene && !scene?.children.length) scene = detail;
  });

  let calls = 0;
  for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced", "drawRangeElements"]) {
    const draw = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...given) {
      calls++;
      if (wearer.draws) draw.apply(this, given);
    };
  }
  const request = XRSession.prototype.requestAnimationFrame;
  XRSession.prototype.requestAnimationFrame = function (callback) {
    return request.call(this, (...given) => {
      const [before, start_ms] = [calls, performance.now()];
      callback(...given);
      if (calls > before) wearer.frames.push({ calls: calls - before, script_ms: performance.now() - start_ms });
      wearer.isHeld = wearer.draws === "once";
    });
  };
  const animate = window.requestAnimationFrame;
  window.requestAnimationFrame = (callback) => {
    if (!xr.activeSession) return animate(callback);
    const next = () => (wearer.isHeld ? setTimeout(next, 20) : animate((time) => (wear(), callback(time))));
    setTimeout(next, wearer.frame_ms);
  };

  window.WebSocket = class extends WebSocket {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", ({ data }) => typeof data !== "string" && follow(new Float32Array(data, 16)));
    }
  };

  /** Puts the headset on the rig's synthetic dancer. */
  function follow(joints) {
    if (!wearer.followsBody) return;
    const [left, right] = [7, 8].map((ear) => [...joints.subarray(4 * ear, 4 * ear + 3)]);
    const yaw = Math.atan2(left[2] - right[2], right[0] - left[0]);
    const [x, y, z] = left.map((value, axis) => (value + right[axis]) / 2);
    wearer.head = { x: x - 0.09 * Math.sin(yaw), y, z: z - 0.09 * Math.cos(yaw), yaw, pitch: 0 };
  }

  function relativeTo(origin, { x, z, yaw }) {
    const [cos, sin, dx, dz] = [Math.cos(origin.yaw), Math.sin(origin.yaw), x - origin.x, z - origin.z];
    return { x: cos * dx - sin * dz, z: sin * dx + cos * dz, yaw: yaw - origin.yaw };
  }

  function turn(yaw, pitch = 0) {
    const [sy, cy, sp, cp] = [yaw, pitch].flatMap((angle) => [Math.sin(angle / 2), Math.cos(angle / 2)]);
    return [cy * sp, sy * cp, -sy * sp, cy * cp];
  }

  function wear() {
    if (wearer.walk) {
      const { start_s, rate, heads } = wearer.walk;
      const row = Math.round((Date.now() / 1000 - start_s) * rate);
      wearer.head = heads[Math.min(Math.max(row, 0), heads.length - 1)];
    }
    const { x, z, yaw } = relativeTo(wearer.origin, wearer.head);
    xr.position.set(x, wearer.head.y, z);
    xr.quaternion.set(...turn(yaw, wearer.head.pitch));
  }

  const shown = (test) => {
    const found = [];
    scene?.traverseVisible((each) => test(each) && found.push(each));
    return found;
  };
  const space = () => shown((each) => "isAligned" in each)[0];
  const vector = (x, y, z) => scene.position.clone().set(x, y, z);
  const input = () => (xr.primaryInputMode === "hand" ? xr.hands.right : xr.controllers.right);

  function buttonAt(label, ahead_m = 0) {
    for (const { buttons, boxes, face } of shown((each) => each.buttons)) {
      const box = boxes[buttons.findIndex((each) => each.press && each.label.startsWith(label))];
      if (box) return face.localToWorld(vector(box.x + box.width / 2, -box.y - box.height / 2, ahead_m / face.scale.z));
    }
  }

  Object.assign(wearer, {
    wear,
    shown,
    space,
    vector,
    buttonAt,
    sees: () => shown((each) => each.buttons).map((panel) => panel.painted).join("\n"),

    async wait(count = 2) {
      const until = wearer.frames.length + count;
      while (xr.activeSession && wearer.frames.length < until) await new Promise((wake) => setTimeout(wake, 5));
    },

    /** From the right hip, at a place in the room. */
    async aim(target) {
      const from = vector(xr.position.x + 0.1, xr.position.y - 0.3, xr.position.z);
      const { x, y, z } = space().worldToLocal(vector(target.x, target.y, target.z)).sub(from);
      input().position.set(from.x, from.y, from.z);
      input().quaternion.set(...turn(Math.atan2(-x, -z), Math.atan2(y, Math.hypot(x, z))));
      await wearer.wait();
    },

    async squeeze(value) {
      if (xr.primaryInputMode === "hand") input().updatePinchValue(value);
      else input().updateButtonValue("trigger", value);
      await wearer.wait();
    },

    async press(target) {
      await wearer.aim(typeof target === "string" ? buttonAt(target) : target);
      await wearer.squeeze(1);
      await wearer.squeeze(0);
    },

    /** With a source that is there only while it is pressed, as a pinch is where the eyes do the pointing. */
    async tap(label) {
      await wearer.aim(buttonAt(label));
      input().connected = false;
      await wearer.wait();
      input().connected = true;
      await wearer.squeeze(1);
      await wearer.squeeze(0);
    },

    /** With the ray at the ceiling, so that only the fingertip can press. */
    async poke(label) {
      const places = [0.05, -0.01, 0.2].map((ahead_m) => space().worldToLocal(buttonAt(label, ahead_m)));
      const { position, quaternion } = input();
      position.set(0, 3, 0);
      quaternion.set(...turn(0, Math.PI / 2));
      await wearer.wait();
      const hand = shown((each) => each.source?.handedness === "right")[0];
      const tip = vector().fromArray(hand.joints, 16 * 9 + 12).sub(position);
      for (const place of places) {
        position.set(...place.sub(tip).toArray());
        await wearer.wait();
      }
    },

    /** The origin comes under the head. A browser may or may not say where that is. */
    recentre(tellsWhere) {
      const { x, z, yaw } = relativeTo(wearer.origin, wearer.head);
      const [qx, qy, qz, qw] = turn(yaw);
      const transform = tellsWhere ? new XRRigidTransform({ x, y: 0, z }, { x: qx, y: qy, z: qz, w: qw }) : undefined;
      wearer.origin = { ...wearer.head };
      const referenceSpace = wearer.renderer.xr.getReferenceSpace();
      referenceSpace.dispatchEvent(new XRReferenceSpaceEvent("reset", { referenceSpace, transform }));
    },

    /** How far from the truth the app has put the place 2 m in front of the head. */
    error_m() {
      const { x, y, z, yaw } = wearer.head;
      const ahead = { x: x - 2 * Math.sin(yaw), y, z: z - 2 * Math.cos(yaw), yaw };
      const own = relativeTo(wearer.origin, ahead);
      return space().localToWorld(vector(own.x, y, own.z)).distanceTo(ahead);
    },
  });
})();
