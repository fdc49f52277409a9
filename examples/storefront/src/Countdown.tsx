import { useEffect, useEffectEvent, useState } from "react";

export function Countdown({ seconds, onEnd }: { seconds: number; onEnd: () => void }) {
  const [left, setLeft] = useState(Math.max(Math.ceil(seconds), 1));
  const tick = useEffectEvent(() => {
    if (left > 1) {
      setLeft(left - 1);
    } else {
      onEnd();
    }
  });
  useEffect(() => {
    const timer = setTimeout(tick, 1000);
    return () => {
      clearTimeout(timer);
    };
  }, [left]);

  return <span role="timer">Trying again in {left} s</span>;
}
