// Counts the seconds of sound that a page renders. Unlike a worklet, it needs nothing of the page's CSP.
window.secondsOfSound = 0;
const connectUnmetered = AudioNode.prototype.connect;

AudioNode.prototype.connect = function (target) {
  if (target instanceof AudioDestinationNode) {
    const meter = this.context.createScriptProcessor(4096, 1, 1);
    meter.onaudioprocess = ({ inputBuffer }) => {
      if (inputBuffer.getChannelData(0).some((sample) => Math.abs(sample) > 0.02)) window.secondsOfSound += inputBuffer.duration;
    };
    connectUnmetered.call(this, meter);
    connectUnmetered.call(meter, target);
  }
  return connectUnmetered.call(this, target);
};
